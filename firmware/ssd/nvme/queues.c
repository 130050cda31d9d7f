#include "firmware/ssd/nvme/queues.h"

#include <string.h>

enum existence { ABSENT, PRESENT, GOING };

static struct {
    enum existence submission, completion;
    uint16_t completes_in;
} queues[SSD_QUEUE_PAIRS];

static void set_up(uint64_t base, struct ssd_queue_setup setup) {
    uint64_t bits;
    memcpy(&bits, &setup, sizeof bits);
    write64(SSD_FRONT_END + SSD_FRONT_QUEUE_BASE, base);
    write64(SSD_FRONT_END + SSD_FRONT_QUEUE_SETUP, bits);
}

bool queues_create_admin(void) {
    const uint32_t sizes = read32(SSD_FRONT_END + SSD_FRONT_AQA);
    const uint16_t submissions = (sizes & 0xffff) + 1, completions = (sizes >> 16) + 1;
    if (submissions < 2 || completions < 2)
        return false;
    set_up(read64(SSD_FRONT_END + SSD_FRONT_ACQ),
           (struct ssd_queue_setup){.size = completions, .is_completion = true, .interrupts = true});
    set_up(read64(SSD_FRONT_END + SSD_FRONT_ASQ), (struct ssd_queue_setup){.size = submissions});
    return true;
}

void queues_forget(void) {
    memset(queues, 0, sizeof queues);
}

bool queues_any_for_io(void) {
    for (uint32_t id = 1; id < SSD_QUEUE_PAIRS; ++id)
        if (queues[id].completion != ABSENT)
            return true;
    return false;
}

static bool is_io_queue(uint32_t id) {
    return id > 0 && id < SSD_QUEUE_PAIRS;
}

enum nvme_status queues_create(struct command* command) {
    const struct nvme_command* entry = command->entry;
    const bool is_completion = entry->opcode == NVME_CREATE_CQ;
    const uint16_t id = entry->cdw10, target = entry->cdw11 >> 16;
    const uint32_t size = (entry->cdw10 >> 16) + 1;
    const bool interrupts = is_completion && (entry->cdw11 & NVME_QUEUE_INTERRUPTS);

    if (!is_io_queue(id) || (is_completion ? queues[id].completion : queues[id].submission) != ABSENT)
        return NVME_INVALID_QUEUE_ID;
    if (size < 2 || size > SSD_MAX_QUEUE_SIZE ||
        (read32(SSD_FRONT_END + SSD_FRONT_CC) & NVME_CC_ENTRY_SIZES_MASK) != NVME_CC_ENTRY_SIZES)
        return NVME_INVALID_QUEUE_SIZE;
    if (!(entry->cdw11 & NVME_QUEUE_CONTIGUOUS))
        return NVME_INVALID_FIELD;
    if (entry->prp1 % NVME_PAGE_SIZE != 0)
        return NVME_INVALID_PRP_OFFSET;
    if (is_completion && target >= SSD_QUEUE_PAIRS)
        return NVME_INVALID_VECTOR;
    if (!is_completion && !is_io_queue(target))
        return NVME_INVALID_QUEUE_ID;
    if (!is_completion && queues[target].completion != PRESENT)
        return NVME_INVALID_CQ;

    if (is_completion) {
        queues[id].completion = PRESENT;
    } else {
        queues[id].submission = PRESENT;
        queues[id].completes_in = target;
    }
    set_up(entry->prp1, (struct ssd_queue_setup){size, id, target, is_completion, interrupts});
    return NVME_SUCCESS;
}

enum nvme_status queues_delete_submission(struct command* command) {
    const uint16_t id = command->entry->cdw10;
    if (!is_io_queue(id) || queues[id].submission != PRESENT)
        return NVME_INVALID_QUEUE_ID;
    queues[id].submission = GOING;
    set_up(0, (struct ssd_queue_setup){.id = id});
    commands_stop(id, NVME_ABORTED_BY_SQ_DELETION);
    queues[id].submission = ABSENT;
    return NVME_SUCCESS;
}

enum nvme_status queues_delete_completion(struct command* command) {
    const uint16_t id = command->entry->cdw10;
    if (!is_io_queue(id) || queues[id].completion != PRESENT)
        return NVME_INVALID_QUEUE_ID;
    for (uint32_t other = 1; other < SSD_QUEUE_PAIRS; ++other)
        if (queues[other].submission != ABSENT && queues[other].completes_in == id)
            return NVME_INVALID_QUEUE_DELETION;
    queues[id].completion = ABSENT;
    set_up(0, (struct ssd_queue_setup){.id = id, .is_completion = true});
    return NVME_SUCCESS;
}
