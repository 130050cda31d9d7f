#include "firmware/ssd/nvme/damage.h"

#include "firmware/ssd/buffer/buffer.h"
#include "firmware/ssd/ftl/collect.h"
#include "firmware/ssd/kernel/print.h"
#include "firmware/ssd/nvme/record.h"

static enum nvme_status damage;

void damage_report(const char* what, enum nvme_status status) {
    print_line("%s; I/O fails until a format", what);
    damage = status;
}

enum nvme_status damage_status(void) {
    return damage;
}

RARE enum nvme_status damage_wipe(bool secure) {
    if (collect_worn_out())
        return NVME_WRITE_FAULT;
    retained->wiping = true;
    const bool erased = ftl_wipe();
    buffer_wipe();
    record.running = true;
    if (!record_save())
        return NVME_WRITE_FAULT;
    retained->wiping = false;
    damage = NVME_SUCCESS;
    print_line("wiped");
    return erased || !secure ? NVME_SUCCESS : NVME_WRITE_FAULT;
}
