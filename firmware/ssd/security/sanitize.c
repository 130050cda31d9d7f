#include "firmware/ssd/security/sanitize.h"

enum nvme_status sanitize_command(struct command* command) {
    (void)command;
    return NVME_INVALID_OPCODE;
}

const struct log_page sanitize_log = {.id = 0xbf};
