#include "firmware/ssd/nvme/io.h"

#include "firmware/abi/security.h"
#include "firmware/ssd/ftl/collect.h"
#include "firmware/ssd/nvme/damage.h"
#include "firmware/ssd/nvme/namespaces.h"
#include "firmware/ssd/nvme/pages.h"
#include "firmware/ssd/nvme/prp.h"
#include "firmware/ssd/security/security.h"

static struct semaphore gate = {.available = SSD_MAX_COMMAND_SLOTS};

void io_pause(void) {
    semaphore_take(&gate, SSD_MAX_COMMAND_SLOTS);
}

void io_resume(void) {
    semaphore_give(&gate, SSD_MAX_COMMAND_SLOTS);
}

void io_enter(void) {
    semaphore_take(&gate, 1);
}

void io_leave(void) {
    semaphore_give(&gate, 1);
}

static bool check_range(struct command* command, uint64_t lba, uint64_t blocks) {
    const uint64_t size = namespace_of(command->entry->nsid)->blocks >> command->shift;
    const bool fits = lba < size && blocks <= size - lba;
    if (!fits)
        command_fail_at(command, NVME_LBA_OUT_OF_RANGE, most(lba, size));
    return fits;
}

/* The health log counts sectors, whatever the size of a block. */
static enum nvme_status tally(const struct command* command, struct traffic* traffic, uint32_t commands,
                              uint32_t sectors) {
    if (command->stop == NVME_SUCCESS) {
        traffic->commands += commands;
        traffic->blocks += sectors;
    }
    return command->stop;
}

static uint32_t sector_count(const struct command* command) {
    return nvme_block_count(command->entry) << command->shift;
}

/* Read, Write and Compare. */
static enum nvme_status transfer(struct command* command) {
    const struct nvme_command* entry = command->entry;
    const uint64_t lba = nvme_first_block(entry);
    const uint32_t sectors = sector_count(command);
    if (sectors > MAX_TRANSFER / SSD_SECTOR_SIZE)
        return NVME_INVALID_FIELD;
    if (!check_range(command, lba, nvme_block_count(entry)))
        return command->stop;

    if (entry->opcode == NVME_WRITE)
        retained->is_blank = false;
    const uint64_t sector = sector_at(command, lba);
    if (sector % SSD_SECTORS_PER_PAGE + sectors <= SSD_SECTORS_PER_PAGE && entry->flags == 0 &&
        entry->opcode != NVME_COMPARE)
        access_single_page(command, sector, sector + sectors);
    else
        access_pages(command, sector, sector + sectors);
    return tally(command, entry->opcode == NVME_WRITE ? &retained->counts.written : &retained->counts.read, 1, sectors);
}

/* Verify and Write Uncorrectable. */
RARE static enum nvme_status access_without_data(struct command* command) {
    const uint64_t lba = nvme_first_block(command->entry), blocks = nvme_block_count(command->entry);
    if (check_range(command, lba, blocks))
        access_pages(command, sector_at(command, lba), sector_at(command, lba + blocks));
    return command->stop;
}

RARE static enum nvme_status verify(struct command* command) {
    access_without_data(command);
    return tally(command, &retained->counts.read, 0, sector_count(command));
}

/* Nothing is copied unless every range is good. Pages are copied side by side, so no source may be overwritten. */
RARE static enum nvme_status copy(struct command* command) {
    enum { DESCRIPTOR_FORMAT = 0xf << 8, OVERLAPPING_IO_RANGE = 0x187 };
    const uint32_t count = nvme_copy_count(command->entry);
    if (command->entry->cdw12 & DESCRIPTOR_FORMAT)
        return NVME_INVALID_FIELD;
    if (count > COPY_RANGE_LIMIT)
        return NVME_SIZE_LIMIT_EXCEEDED;
    struct nvme_copy_range* ranges = task_page();
    const enum nvme_status status = receive_into(command, ranges, count * sizeof *ranges);
    if (status != NVME_SUCCESS)
        return status;

    uint32_t blocks = 0;
    for (uint32_t index = 0; index < count; ++index)
        blocks += ranges[index].blocks + 1;
    if (blocks << command->shift > MAX_TRANSFER / SSD_SECTOR_SIZE)
        return NVME_SIZE_LIMIT_EXCEEDED;
    const uint64_t lba = nvme_first_block(command->entry);
    check_range(command, lba, blocks);
    for (const struct nvme_copy_range* range = ranges; range < ranges + count; ++range)
        if (check_range(command, range->lba, range->blocks + 1) && range->lba < lba + blocks &&
            lba <= range->lba + range->blocks)
            command_note(command, (enum nvme_status)OVERLAPPING_IO_RANGE);

    if (command->stop == NVME_SUCCESS) {
        retained->is_blank = false;
        copy_pages(command, ranges, count);
    }
    tally(command, &retained->counts.read, 1, 0);
    return tally(command, &retained->counts.written, 1, blocks << command->shift);
}

/* The buffer could take the parts of pages on a drive that is worn out, which must refuse the whole ones. So such a
 * drive does not begin. */
static void clear(struct command* command, uint64_t lba, uint64_t blocks) {
    if (blocks > 0 && collect_worn_out())
        command_fail_at(command, NVME_WRITE_FAULT, lba);
    clear_pages(command, sector_at(command, lba), sector_at(command, lba + blocks));
}

RARE static enum nvme_status write_zeroes(struct command* command) {
    if (check_range(command, nvme_first_block(command->entry), nvme_block_count(command->entry)))
        clear(command, nvme_first_block(command->entry), nvme_block_count(command->entry));
    return command->stop;
}

RARE static enum nvme_status manage_dataset(struct command* command) {
    const uint32_t count = nvme_range_count(command->entry);
    struct nvme_range* ranges = task_page();
    command_note(command, receive_into(command, ranges, count * sizeof *ranges));
    for (uint32_t index = 0; index < count; ++index)
        if (ranges[index].blocks > 0)
            check_range(command, ranges[index].lba, ranges[index].blocks);
    /* The other attributes are hints. */
    for (uint32_t index = 0; index < count && (command->entry->cdw11 & NVME_DSM_DEALLOCATE); ++index)
        clear(command, ranges[index].lba, ranges[index].blocks);
    return command->stop;
}

static enum nvme_status flush(struct command* command) {
    (void)command;
    return has_volatile_buffer() ? buffer_drain_all() : NVME_SUCCESS;
}

static const struct command_kind kinds[UINT8_MAX + 1] = {
    [NVME_FLUSH] = {flush, 0},
    [NVME_WRITE] = {transfer, NVME_EFFECT_BLOCKS},
    [NVME_READ] = {transfer, 0},
    [NVME_WRITE_UNCORRECTABLE] = {access_without_data, NVME_EFFECT_BLOCKS},
    [NVME_COMPARE] = {transfer, 0},
    [NVME_WRITE_ZEROES] = {write_zeroes, NVME_EFFECT_BLOCKS},
    [NVME_DATASET_MANAGEMENT] = {manage_dataset, NVME_EFFECT_BLOCKS},
    [NVME_VERIFY] = {verify, 0},
    [NVME_COPY] = {copy, NVME_EFFECT_BLOCKS},
};

const struct command_kind* io_kind(uint8_t opcode) {
    return &kinds[opcode];
}

static enum nvme_status carry_out(struct command* command, const struct command_kind* kind) {
    const uint32_t nsid = command->entry->nsid;
    if (nsid != NVME_ALL_NAMESPACES) {
        if (namespace_of(nsid)->state != NAMESPACE_ATTACHED) /* A damaged drive may have lost it with its table. */
            return damage_status() ? damage_status() : NVME_INVALID_FIELD;
        command->origin = (uint64_t)namespace_of(nsid)->first_page * SSD_SECTORS_PER_PAGE;
        command->shift = namespace_shift(nsid);
    }
    const enum nvme_status refusal = security_refusal(kind->effects & NVME_EFFECT_BLOCKS);
    if (refusal != NVME_SUCCESS)
        return refusal;
    return kind->handler == transfer ? transfer(command) : kind->handler(command); /* The first is inlined. */
}

STAGE enum nvme_status io_execute(struct command* command) {
    const struct nvme_command* entry = command->entry;
    const struct command_kind* kind = io_kind(entry->opcode);
    if (!kind->handler)
        return NVME_INVALID_OPCODE;
    if (!nsid_is_valid(entry->nsid) && (entry->nsid != NVME_ALL_NAMESPACES || entry->opcode != NVME_FLUSH))
        return entry->nsid == NVME_ALL_NAMESPACES ? NVME_INVALID_FIELD : NVME_INVALID_NAMESPACE;
    if (entry->cdw2 >= SECURITY_KEY_SLOTS)
        return NVME_INVALID_FIELD;

    /* The namespace is looked at only behind the gate, as it may change while the command waits there. */
    io_enter();
    buffer_command_begins();
    const enum nvme_status status = carry_out(command, kind);
    buffer_command_ends();
    io_leave();
    return status;
}
