#include "firmware/ssd/security/sanitize.h"

#include "firmware/ssd/kernel/print.h"
#include "firmware/ssd/nvme/damage.h"
#include "firmware/ssd/nvme/events.h"
#include "firmware/ssd/nvme/io.h"
#include "firmware/ssd/nvme/record.h"
#include "firmware/ssd/security/erase.h"
#include "firmware/ssd/security/media.h"
#include "firmware/ssd/security/security.h"
#include "firmware/ssd/security/update.h"

/* In cdw10. */
enum { UNRESTRICTED_EXIT = 1 << 3, NO_DEALLOCATE = 1 << 9 };

/* A further state of the record: the last one failed, and the host has since left the failure mode. */
enum { FAILURE_ACKNOWLEDGED = NVME_SANITIZE_HAS_FAILED + 1 };

enum { PROGRESS_WHEN_IDLE = 0xffff };

/* Until its end has been stored, whatever the record in DRAM says. */
static bool is_running;

static uint32_t state(void) {
    return is_running ? NVME_SANITIZING : record.sanitize.state;
}

static uint32_t action_of(uint32_t cdw10) {
    return cdw10 & NVME_SANITIZE_ACTION_MASK;
}

enum nvme_status sanitize_refusal(void) {
    if (state() == NVME_SANITIZING)
        return NVME_SANITIZE_IN_PROGRESS;
    return state() == NVME_SANITIZE_HAS_FAILED ? NVME_SANITIZE_FAILED : NVME_SUCCESS;
}

/* Each step may be repeated. */
static bool erase_media(void) {
    const bool by_key = action_of(record.sanitize.command) == NVME_SANITIZE_CRYPTO_ERASE;
    if (by_key)
        erase_replace_share();
    if (damage_status() || !ftl_trim(0, ftl_host_pages()))
        return false;
    return by_key ? erase_finish() : ftl_purge();
}

/* No write is taken before the end is stored, or the next power-on would erase it. */
static void sanitize_task(void* argument) {
    (void)argument;
    const bool erased = erase_media();
    io_pause();
    record.sanitize.state = erased ? NVME_SANITIZED : NVME_SANITIZE_HAS_FAILED;
    retained->is_blank = erased;
    if (!damage_status() && !record_save())
        record.sanitize.state = NVME_SANITIZE_HAS_FAILED;
    is_running = false;
    print_line(sanitize_refusal() ? "sanitize failed" : "sanitized");
    security_review();
    io_resume();
    events_raise(EVENT_SANITIZE, EVENT_SANITIZE_ENDED);
}

bool sanitize_resume(void) {
    if (record.sanitize.state != NVME_SANITIZING)
        return false;
    print_line("sanitizing");
    ftl_forget_purge();
    is_running = true;
    task_spawn(NULL, sanitize_task, NULL, 0);
    return true;
}

static enum nvme_status store(struct sanitize_record next) {
    const struct sanitize_record before = record.sanitize;
    record.sanitize = next;
    if (!damage_status() && record_save())
        return NVME_SUCCESS;
    record.sanitize = before;
    return NVME_WRITE_FAULT;
}

/* The buffer is dealt with now, while the drive is sure to be unlocked. */
static enum nvme_status begin(uint32_t cdw10) {
    if (!media_are_open() || security_state.opal.is_active)
        return NVME_ACCESS_DENIED;
    if (update_is_pending()) /* Or other firmware could be left to finish it. */
        return NVME_NEEDS_CONVENTIONAL_RESET;
    enum nvme_status status = damage_status() ? security_wipe(true) : NVME_SUCCESS;
    if (status == NVME_SUCCESS && !buffer_empty())
        status = NVME_WRITE_FAULT;
    if (status != NVME_SUCCESS)
        return status;
    buffer_scrub_all();
    status = store((struct sanitize_record){.state = NVME_SANITIZING, .command = cdw10});
    if (status == NVME_SUCCESS)
        sanitize_resume();
    return status;
}

static enum nvme_status carry_out(uint32_t cdw10) {
    const bool exits = action_of(cdw10) == NVME_SANITIZE_EXIT_FAILURE;
    const enum nvme_status refusal = sanitize_refusal();
    if (refusal == NVME_SANITIZE_IN_PROGRESS)
        return refusal;
    if (refusal == NVME_SANITIZE_FAILED && !(record.sanitize.command & UNRESTRICTED_EXIT) &&
        (exits || (cdw10 & UNRESTRICTED_EXIT)))
        return refusal;
    if (!exits)
        return begin(cdw10);
    if (refusal == NVME_SUCCESS)
        return NVME_SUCCESS;
    return store((struct sanitize_record){.state = FAILURE_ACKNOWLEDGED, .command = record.sanitize.command});
}

enum nvme_status sanitize_command(struct command* command) {
    const uint32_t cdw10 = command->entry->cdw10, action = action_of(cdw10);
    const bool erases = action == NVME_SANITIZE_BLOCK_ERASE || (action == NVME_SANITIZE_CRYPTO_ERASE && has_keys());
    if (action != NVME_SANITIZE_EXIT_FAILURE && (!erases || (cdw10 & NO_DEALLOCATE)))
        return NVME_INVALID_FIELD;
    io_pause();
    const enum nvme_status status = carry_out(cdw10);
    security_review();
    io_resume();
    return status;
}

static uint32_t size_of_log(void) {
    return sizeof(struct nvme_sanitize_log);
}

static enum nvme_status fill_log(const struct command* command, uint32_t offset, void* part) {
    (void)command, (void)offset;
    struct nvme_sanitize_log* log = part;
    log->sprog = state() == NVME_SANITIZING ? ftl_purge_progress(PROGRESS_WHEN_IDLE - 1) : PROGRESS_WHEN_IDLE;
    log->sstat = state() == FAILURE_ACKNOWLEDGED ? NVME_SANITIZE_HAS_FAILED : state();
    if (state() == NVME_SANITIZED && retained->is_blank)
        log->sstat |= NVME_SANITIZE_GLOBAL_DATA_ERASED;
    log->scdw10 = record.sanitize.command;
    memset(log->estimates, 0xff, sizeof log->estimates);
    return NVME_SUCCESS;
}

const struct log_page sanitize_log = {.id = NVME_LOG_SANITIZE, .size = size_of_log, .fill = fill_log};
