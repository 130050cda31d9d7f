#include "firmware/ssd/security/update.h"

#include "firmware/abi/nvme_data.h"

enum nvme_status update_download(struct command* command) {
    (void)command;
    return NVME_INVALID_OPCODE;
}

enum nvme_status update_commit(struct command* command) {
    (void)command;
    return NVME_INVALID_OPCODE;
}

static uint32_t size_of_firmware(void) {
    return sizeof(struct nvme_firmware_log);
}

static enum nvme_status fill_firmware(const struct command* command, uint32_t offset, void* part) {
    (void)command, (void)offset;
    struct nvme_firmware_log* log = part;
    log->afi = 1;
    memcpy(log->revision[0], firmware_revision, sizeof firmware_revision);
    return NVME_SUCCESS;
}

const struct log_page firmware_log = {NVME_LOG_FIRMWARE, size_of_firmware, fill_firmware};
