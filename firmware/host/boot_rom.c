/* Runs at each power-on. It provisions or unlocks each drive with the owner's secrets, prepares it for D-Shield if the
 * chip has that, and leaves the controller reset, so that whatever firmware comes next meets an ordinary drive. If it
 * cannot, the drive refuses I/O and boot goes on. It also waits for persistent memory to recover, and gives
 * FsEncr the administrator's credential. */
#include "firmware/abi/fsencr.h"
#include "firmware/abi/security.h"
#include "firmware/host/machine.h"
#include "firmware/host/nvme_driver.h"
#include "firmware/host/provision.h"

#include <stddef.h>
#include <string.h>

static _Alignas(4) struct security_message message;

static enum nvme_status exchange(uint32_t drive, uint8_t opcode, enum security_operation operation, void* data,
                                 uint32_t length) {
    struct request request = {.kind = REQUEST_ADMIN,
                              .drive = drive,
                              .command = {.opcode = opcode, .cdw10 = security_cdw10(operation), .cdw11 = length},
                              .data = (uintptr_t)data,
                              .length = length};
    return nvme_execute(&request);
}

static const char* open_drive(uint32_t drive) {
    static _Alignas(4) struct security_status status;
    if (exchange(drive, NVME_SECURITY_RECEIVE, SECURITY_STATUS, &status, sizeof status) != NVME_SUCCESS ||
        !status.locked || !read64(BOARD_VAULT + VAULT_FILLED))
        return NULL;

    for (size_t offset = 0; offset < sizeof message.secrets; offset += sizeof(uint64_t)) {
        const uint64_t word = read64(BOARD_VAULT + VAULT_SECRETS + offset);
        memcpy((char*)&message.secrets + offset, &word, sizeof word);
    }
    if (!status.provisioned) {
        memcpy(message.new_code, message.secrets.code, SECURITY_CODE_SIZE);
        memset(message.secrets.code, 0, SECURITY_CODE_SIZE);
    }
    const enum nvme_status answer = exchange(
        drive, NVME_SECURITY_SEND, status.provisioned ? SECURITY_UNLOCK : SECURITY_PROVISION, &message, sizeof message);
    explicit_bzero(&message, sizeof message);
    return answer == NVME_SUCCESS ? NULL : "the drive refuses the owner's secrets, and stays locked";
}

static void report(const char* error) {
    if (error) {
        fputs("boot ROM: ", stdout);
        puts(error);
    }
}

static void prepare_drives(void) {
    const bool shielded = read64(BOARD_INVENTORY + INVENTORY_DSHIELD);
    for (uint32_t drive = 0; drive < read64(BOARD_INVENTORY + INVENTORY_DRIVES); ++drive) {
        const char* error = nvme_connect(drive, 0);
        error = error ? error : open_drive(drive);
        report(error || !shielded ? error : create_metadata_namespace(drive));
        report(nvme_disconnect(drive));
    }
    if (shielded)
        create_fused_cache();
}

/* That may take microseconds or minutes, so it looks ever less often. */
static void await_recovery(void) {
    for (const uint64_t start = read_time(); read64(BOARD_INVENTORY + INVENTORY_RECOVERING);)
        sleep_ticks(1 + least((read_time() - start) / 8, BOARD_TIMEBASE_HZ / 10));
}

/* The credential is the owner's code, and goes from register to register. */
static const char* unlock_files(void) {
    if (!read64(BOARD_INVENTORY + INVENTORY_FSENCR) || !read64(BOARD_VAULT + VAULT_FILLED))
        return NULL;
    for (size_t offset = 0; offset < FSENCR_KEY_SIZE; offset += sizeof(uint64_t))
        write64(BOARD_FSENCR + FSENCR_KEY + offset,
                read64(BOARD_VAULT + VAULT_SECRETS + offsetof(struct security_secrets, code) + offset));
    write64(BOARD_FSENCR + FSENCR_COMMAND, FSENCR_UNLOCK);
    uint64_t status = FSENCR_BUSY;
    while (status == FSENCR_BUSY)
        status = read64(BOARD_FSENCR + FSENCR_STATUS);
    return status == FSENCR_DONE ? NULL : "FsEncr refuses the administrator's credential, and stays locked";
}

void boot(uint64_t hart, const void* device_tree, uintptr_t next_stage) {
    interrupts_start();
    if (hart == 0) {
        prepare_drives();
        await_recovery();
        report(unlock_files());
        write64(BOARD_VAULT + VAULT_SEAL, 1);
        for (uint32_t other = machine_count_harts(device_tree); --other > 0;)
            wake_hart(other);
    } else {
        /* With interrupts masked, so that the doorbell itself is the signal and none is left ringing. */
        interrupts_mask();
        while (!(read_mip() & MIP_SOFTWARE))
            wait_for_interrupt();
    }
    interrupts_stop();
    ((void (*)(uint64_t, const void*))next_stage)(hart, device_tree);
}
