#include "firmware/ssd/security/update.h"

#include "firmware/ssd/kernel/print.h"
#include "firmware/ssd/nvme/prp.h"
#include "firmware/ssd/security/security.h"

enum commit_action { REPLACE, REPLACE_AND_ACTIVATE, ACTIVATE, ACTIVATE_NOW };

static struct mutex updating;
static uint32_t downloaded; /* bytes, from the image's start */
static bool was_replaced;   /* slot 2, since power-on */

static enum nvme_status run_alone(enum nvme_status (*action)(const struct command*), const struct command* command) {
    mutex_lock(&updating);
    const enum nvme_status status = security_is_locked() ? security_refusal(true) : action(command);
    mutex_unlock(&updating);
    return status;
}

/* The pieces come in order, so an image has no holes. One at offset zero begins another image. */
static enum nvme_status download(const struct command* command) {
    const uint64_t length = 4 * ((uint64_t)command->entry->cdw10 + 1), start = 4 * (uint64_t)command->entry->cdw11;
    const uint64_t end = start + length;
    if (length > MAX_TRANSFER || end > SSD_BOOT_BANK_SIZE || start > downloaded)
        return NVME_INVALID_FIELD;
    if (start != 0 && start < downloaded)
        return NVME_OVERLAPPING_RANGE;

    struct prp_walk walk;
    enum nvme_status status = prp_begin(&walk, command, length);
    for (uint64_t offset = start; status == NVME_SUCCESS && offset < end; offset += SSD_PAGE_SIZE) {
        const struct ssd_boot_job job = {.source = (uintptr_t)task_page(),
                                         .offset = offset,
                                         .length = least(end - offset, SSD_PAGE_SIZE),
                                         .operation = SSD_BOOT_DOWNLOAD};
        status = prp_fetch(&walk, job.source, job.length);
        if (status == NVME_SUCCESS && boot_run(&job) != SSD_JOB_OK)
            status = NVME_INTERNAL_ERROR;
    }
    downloaded = status == NVME_SUCCESS ? end : start;
    return status;
}

static enum nvme_status commit(const struct command* command) {
    const uint32_t named = command->entry->cdw10 & 7, action = command->entry->cdw10 >> 3 & 7;
    const uint32_t slot = named == 0 ? SSD_UPDATE_SLOT : named;
    const bool replaces = action < ACTIVATE || (action == ACTIVATE_NOW && downloaded > 0);
    if (action > ACTIVATE_NOW)
        return NVME_INVALID_FIELD;
    if (slot > SSD_UPDATE_SLOT || (replaces && slot == SSD_FACTORY_SLOT))
        return NVME_INVALID_FIRMWARE_SLOT;
    if (replaces && downloaded == 0)
        return NVME_INVALID_FIRMWARE_IMAGE;

    const struct ssd_boot_job job = {.length = downloaded,
                                     .operation = replaces ? SSD_BOOT_REPLACE : SSD_BOOT_SELECT,
                                     .next = action == REPLACE ? 0 : slot};
    const enum ssd_job_status status = boot_run(&job);
    if (replaces)
        downloaded = 0;
    if (status != SSD_JOB_OK) {
        print_line("firmware refused: %s", status == SSD_JOB_NO_KEY  ? "it lacks the signature"
                                           : status == SSD_JOB_BLANK ? "the slot is empty"
                                                                     : "it is no image for this drive");
        return NVME_INVALID_FIRMWARE_IMAGE;
    }
    was_replaced |= replaces;
    print_line("firmware committed to slot %u", slot);
    return action == REPLACE ? NVME_SUCCESS : NVME_NEEDS_CONVENTIONAL_RESET;
}

enum nvme_status update_download(struct command* command) {
    return run_alone(download, command);
}

enum nvme_status update_commit(struct command* command) {
    return run_alone(commit, command);
}

void update_reset(void) {
    downloaded = 0;
}

static bool will_change(void) {
    const uint32_t next = read32(SSD_BOOT + SSD_BOOT_NEXT);
    return next != read32(SSD_BOOT + SSD_BOOT_RUNNING) || (was_replaced && next == SSD_UPDATE_SLOT);
}

bool update_is_pending(void) {
    mutex_lock(&updating);
    const bool is_pending = will_change();
    mutex_unlock(&updating);
    return is_pending;
}

static uint32_t size_of_firmware(void) {
    return sizeof(struct nvme_firmware_log);
}

static enum nvme_status fill_firmware(const struct command* command, uint32_t offset, void* part) {
    enum { NEXT_SLOT_SHIFT = 4 };
    (void)command, (void)offset;
    struct nvme_firmware_log* log = part;
    const uint32_t running = read32(SSD_BOOT + SSD_BOOT_RUNNING), next = read32(SSD_BOOT + SSD_BOOT_NEXT);
    log->afi = running | (will_change() ? next << NEXT_SLOT_SHIFT : 0);
    for (uint32_t index = 0; index < SSD_UPDATE_SLOT; ++index) {
        const uint64_t revision = read64(SSD_BOOT + SSD_BOOT_REVISIONS + index * sizeof revision);
        memcpy(log->revision[index], &revision, sizeof revision);
    }
    return NVME_SUCCESS;
}

const struct log_page firmware_log = {.id = NVME_LOG_FIRMWARE, .size = size_of_firmware, .fill = fill_firmware};
