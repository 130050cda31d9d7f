#include "firmware/host/block/volume.h"

#include "firmware/host/block/task.h"

#include <string.h>

void volume_enter(struct volume* volume) {
    while (volume->claimed)
        task_wait(&volume->waiters);
    ++volume->users;
}

void volume_leave(struct volume* volume) {
    if (--volume->users == 0)
        task_wake(&volume->waiters);
}

void volume_claim(struct volume* volume) {
    while (volume->claimed)
        task_wait(&volume->waiters);
    volume->claimed = true;
    while (volume->users > 0)
        task_wait(&volume->waiters);
}

void volume_release(struct volume* volume) {
    volume->claimed = false;
    task_wake(&volume->waiters);
}

struct nvme_range range_of(const struct request* request, uint32_t index) {
    struct nvme_range range;
    memcpy(&range, (const uint8_t*)request->data + index * sizeof range, sizeof range);
    return range;
}

static bool holds(const struct volume* volume, uint64_t first, uint64_t count) {
    return count == 0 || (first < volume->sectors && count <= volume->sectors - first);
}

static enum nvme_status check_ranges(const struct volume* volume, const struct request* request) {
    const uint32_t count = nvme_range_count(&request->command);
    if (request->length < count * sizeof(struct nvme_range))
        return NVME_INVALID_FIELD;
    for (uint32_t index = 0; index < count; ++index) {
        const struct nvme_range range = range_of(request, index);
        if (!holds(volume, range.lba, range.blocks))
            return NVME_LBA_OUT_OF_RANGE;
    }
    return NVME_SUCCESS;
}

enum nvme_status volume_check(const struct volume* volume, const struct request* request) {
    const struct nvme_command* command = &request->command;
    if (volume->raw_sectors == 0)
        return NVME_INVALID_NAMESPACE;
    if (command->flags != 0)
        return NVME_INVALID_FIELD;
    if (command->opcode == NVME_DATASET_MANAGEMENT)
        return check_ranges(volume, request);
    if (!holds(volume, nvme_first_block(command), nvme_block_count(command)))
        return NVME_LBA_OUT_OF_RANGE;
    const bool has_buffer = request->length >= nvme_block_count(command) * SECTOR_SIZE;
    return has_buffer || command->opcode == NVME_WRITE_ZEROES ? NVME_SUCCESS : NVME_INVALID_FIELD;
}
