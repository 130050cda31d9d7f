#include "firmware/ssd/nvme/logs.h"

#include "firmware/abi/nvme_data.h"
#include "firmware/ssd/buffer/buffer.h"
#include "firmware/ssd/kernel/activity.h"
#include "firmware/ssd/nvme/damage.h"
#include "firmware/ssd/nvme/events.h"
#include "firmware/ssd/nvme/features.h"
#include "firmware/ssd/nvme/prp.h"
#include "firmware/ssd/nvme/self_test.h"
#include "firmware/ssd/nvme/telemetry.h"
#include "firmware/ssd/nvme/vendor.h"
#include "firmware/ssd/security/sanitize.h"
#include "firmware/ssd/security/update.h"

#include <string.h>

enum { SPARE_THRESHOLD = 10, NOT_SPECIFIC = 0xffff };

static struct nvme_error_entry errors[ERROR_LOG_ENTRIES]; /* the newest first */
static uint8_t announced;                                 /* the critical warnings that have had their event */

void put_text(char* field, size_t size, const char* text) {
    for (size_t index = 0; index < size; ++index)
        field[index] = *text ? *text++ : ' ';
}

void logs_reset(void) {
    memset(errors, 0, sizeof errors);
    announced = 0;
}

/* A failure that no block is to blame for counts as that of the command's first. */
static uint64_t failed_block(const struct command* command) {
    if (command->bad_block != 0)
        return command->bad_block - 1;
    const uint8_t opcode = command->entry->opcode;
    const bool has_blocks = io_kind(opcode)->handler && opcode != NVME_FLUSH && opcode != NVME_DATASET_MANAGEMENT;
    return command->queue != 0 && has_blocks ? nvme_first_block(command->entry) : 0;
}

RARE void logs_record_error(const struct command* command, uint16_t status) {
    memmove(&errors[1], &errors[0], sizeof errors - sizeof *errors);
    errors[0] = (struct nvme_error_entry){.count = ++retained->counts.errors,
                                          .sq_id = command ? command->queue : NOT_SPECIFIC,
                                          .id = command ? command->entry->id : NOT_SPECIFIC,
                                          .status = status << 1,
                                          .location = NOT_SPECIFIC,
                                          .lba = command ? failed_block(command) : 0,
                                          .nsid = command ? command->entry->nsid : 0};
    retained->counts.media_errors += (status & NVME_STATUS_MASK) == NVME_UNRECOVERED_READ_ERROR;
}

static uint8_t critical_warnings(struct ftl_health flash) {
    return (flash.spare_percent < SPARE_THRESHOLD ? NVME_WARNING_SPARE : 0) |
           (features_temperature_is_critical(TEMPERATURE) ? NVME_WARNING_TEMPERATURE : 0) |
           (damage_status() ? NVME_WARNING_RELIABILITY : 0) | (flash.worn_out ? NVME_WARNING_READ_ONLY : 0) |
           (buffer_has_lost_data() ? NVME_WARNING_BACKUP : 0);
}

void logs_review_health(void) {
    const uint8_t warnings = critical_warnings(ftl_health()) & features_event_mask();
    const uint8_t fresh = warnings & ~announced;
    announced = warnings;
    if (fresh & (NVME_WARNING_RELIABILITY | NVME_WARNING_READ_ONLY | NVME_WARNING_BACKUP))
        events_raise(EVENT_HEALTH, EVENT_RELIABILITY);
    else if (fresh)
        events_raise(EVENT_HEALTH, fresh & NVME_WARNING_SPARE ? EVENT_SPARE : EVENT_TEMPERATURE);
}

static uint64_t thousands(uint64_t count) {
    return (count + 999) / 1000;
}

static uint32_t size_of_errors(void) {
    return sizeof errors;
}

static enum nvme_status fill_errors(const struct command* command, uint32_t offset, void* part) {
    (void)command, (void)offset;
    static_assert(sizeof errors <= SSD_PAGE_SIZE, "one part");
    memcpy(part, errors, sizeof errors);
    return NVME_SUCCESS;
}

static uint32_t size_of_health(void) {
    return sizeof(struct nvme_health_log);
}

static enum nvme_status fill_health(const struct command* command, uint32_t offset, void* part) {
    (void)command, (void)offset;
    struct nvme_health_log* log = part;
    const struct ftl_health flash = ftl_health();
    log->critical_warning = critical_warnings(flash);
    log->temperature[0] = TEMPERATURE & 0xff;
    log->temperature[1] = TEMPERATURE >> 8;
    log->available_spare = flash.spare_percent;
    log->spare_threshold = SPARE_THRESHOLD;
    log->percentage_used = flash.used_percent;
    const struct health_counts* counts = &retained->counts;
    log->units_read.low = thousands(counts->read.blocks);
    log->units_written.low = thousands(counts->written.blocks);
    log->reads.low = counts->read.commands;
    log->writes.low = counts->written.commands;
    log->busy_minutes.low = activity_busy_ticks() / SSD_TIMEBASE_HZ / 60;
    log->power_cycles.low = counts->power_cycles;
    log->power_on_hours.low = ticks_on() / SSD_TIMEBASE_HZ / 3600;
    log->unsafe_shutdowns.low = counts->unsafe_shutdowns;
    log->media_errors.low = counts->media_errors;
    log->error_entries.low = counts->errors;
    return NVME_SUCCESS;
}

static uint32_t size_of_commands(void) {
    return sizeof(struct nvme_command_effects);
}

static uint32_t effects_of(const struct command_kind* kind) {
    return kind->handler ? NVME_EFFECT_SUPPORTED | kind->effects : 0;
}

static enum nvme_status fill_commands(const struct command* command, uint32_t offset, void* part) {
    (void)offset;
    struct nvme_command_effects* log = part;
    for (uint32_t opcode = 0; opcode <= UINT8_MAX; ++opcode) {
        log->admin[opcode] = effects_of(admin_kind(opcode));
        log->io[opcode] = effects_of(io_kind(opcode));
    }
    return command->entry->cdw14 >> 24 == NVM_COMMAND_SET ? NVME_SUCCESS : NVME_INVALID_FIELD;
}

uint32_t size_of_id_list(void) {
    return (UINT8_MAX + 1) * sizeof(uint32_t);
}

static const struct log_page* find_page(uint8_t id);

static enum nvme_status fill_supported(const struct command* command, uint32_t offset, void* part) {
    (void)command, (void)offset;
    for (uint32_t id = 0; id <= UINT8_MAX; ++id)
        ((uint32_t*)part)[id] = find_page(id) ? NVME_EFFECT_SUPPORTED : 0;
    return NVME_SUCCESS;
}

static const struct log_page* find_page(uint8_t id) {
    static const struct log_page supported_log = {NVME_LOG_SUPPORTED, size_of_id_list, fill_supported};
    static const struct log_page error_log = {NVME_LOG_ERRORS, size_of_errors, fill_errors};
    static const struct log_page health_log = {NVME_LOG_HEALTH, size_of_health, fill_health};
    static const struct log_page commands_log = {NVME_LOG_COMMANDS, size_of_commands, fill_commands};
    static const struct log_page* const standard[] = {
        &supported_log, &error_log,     &health_log,         &firmware_log,
        &commands_log,  &self_test_log, &host_telemetry_log, &controller_telemetry_log,
        &features_log,  &sanitize_log};
    for (size_t index = 0; index < sizeof standard / sizeof(struct log_page*); ++index)
        if (standard[index]->id == id)
            return standard[index];
    return vendor_find_log_page(id);
}

/* What lies beyond a page's end is undefined. The host gets the zeros of the last part, and the rest of its buffer is
 * left as it was. */
static enum nvme_status send_page(const struct command* command, const struct log_page* page, uint32_t size,
                                  uint64_t offset, uint32_t length) {
    struct prp_walk walk;
    enum nvme_status status = prp_begin(&walk, command, length);
    const uint64_t end = offset + length;
    for (uint64_t start = offset - offset % SSD_PAGE_SIZE; status == NVME_SUCCESS && start < least(size, end);
         start += SSD_PAGE_SIZE) {
        void* part = memset(task_page(), 0, SSD_PAGE_SIZE);
        const uint64_t from = most(start, offset), to = least(start + SSD_PAGE_SIZE, end);
        status = page->fill(command, start, part);
        if (status == NVME_SUCCESS)
            status = prp_send(&walk, (uintptr_t)part + (from - start), to - from);
    }
    return status;
}

enum nvme_status logs_get(struct command* command) {
    const struct nvme_command* entry = command->entry;
    const uint8_t id = entry->cdw10;
    const uint64_t offset = log_offset(entry), length = log_length(entry);
    const struct log_page* page = find_page(id);
    if (!page)
        return NVME_INVALID_LOG_PAGE;
    const uint32_t size = page->size();
    /* No page is kept for each namespace. */
    if (offset % 4 != 0 || offset > size || length > MAX_TRANSFER ||
        (entry->nsid != 0 && entry->nsid != NVME_ALL_NAMESPACES))
        return NVME_INVALID_FIELD;

    const enum nvme_status status = send_page(command, page, size, offset, length);
    if (status == NVME_SUCCESS && !(entry->cdw10 & NVME_LOG_RETAIN_EVENT))
        events_note_log_read(id);
    return status;
}
