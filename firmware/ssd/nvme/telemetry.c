#include "firmware/ssd/nvme/telemetry.h"

#include "firmware/ssd/kernel/activity.h"
#include "firmware/ssd/nvme/damage.h"
#include "firmware/ssd/nvme/timestamp.h"

enum { BLOCK_SIZE = sizeof(struct nvme_telemetry_header) };

/* Data area 1, which is one block. docs/nvme.md has this layout. */
static struct snapshot {
    uint64_t timestamp, ticks_on, ticks_busy;
    struct health_counts counts;
    uint64_t spare_percent, used_percent, worn_out, damage;
} snapshot;
static_assert(sizeof snapshot <= BLOCK_SIZE, "one block");

static uint32_t snapshots; /* since power-on */

static void take_snapshot(void) {
    const struct ftl_health flash = ftl_health();
    snapshot = (struct snapshot){.timestamp = timestamp_now(),
                                 .ticks_on = ticks_on(),
                                 .ticks_busy = activity_busy_ticks(),
                                 .counts = retained->counts,
                                 .spare_percent = flash.spare_percent,
                                 .used_percent = flash.used_percent,
                                 .worn_out = flash.worn_out,
                                 .damage = damage_status()};
    ++snapshots;
}

static uint32_t size_of_header(void) {
    return BLOCK_SIZE;
}

/* Both logs are read in whole blocks. */
static enum nvme_status fill_header(const struct command* command, uint32_t offset, void* part) {
    (void)offset;
    ((struct nvme_telemetry_header*)part)->id = command->entry->cdw10;
    return (log_offset(command->entry) | log_length(command->entry)) % BLOCK_SIZE == 0 ? NVME_SUCCESS
                                                                                       : NVME_INVALID_FIELD;
}

static uint32_t size_with_snapshot(void) {
    return 2 * BLOCK_SIZE;
}

static enum nvme_status fill_with_snapshot(const struct command* command, uint32_t offset, void* part) {
    enum { CREATE = 1 << 8 };
    const enum nvme_status status = fill_header(command, offset, part);
    if (status == NVME_SUCCESS && (command->entry->cdw10 & CREATE))
        take_snapshot();
    struct nvme_telemetry_header* header = part;
    header->host_generation = snapshots;
    /* Each area includes those before it. */
    header->last_blocks[0] = header->last_blocks[1] = header->last_blocks[2] = snapshots > 0;
    memcpy(header + 1, &snapshot, sizeof snapshot);
    return status;
}

const struct log_page host_telemetry_log = {NVME_LOG_HOST_TELEMETRY, size_with_snapshot, fill_with_snapshot};
const struct log_page controller_telemetry_log = {NVME_LOG_CONTROLLER_TELEMETRY, size_of_header, fill_header};
