#include "firmware/host/block/journal.h"

#include "firmware/host/block/io.h"
#include "firmware/host/block/task.h"
#include "firmware/runtime/cpu.h"

#include <string.h>

static struct slot* slot_of(const struct journal* journal, uint64_t number) {
    return &journal->slots[number % journal->layout.sections];
}

static struct slot* bucket_of(const struct journal* journal, uint64_t page) {
    const uint64_t scattered = page * 0x9e3779b97f4a7c15 >> 32;
    return &journal->slots[scattered * journal->layout.sections >> 32];
}

/* How many sections lie in a row from this one on, before the ring wraps. */
static uint64_t run_from(const struct journal* journal, uint64_t number) {
    return journal->layout.sections - number % journal->layout.sections;
}

/* From the first section that is not committed. */
static enum nvme_status transfer(const struct journal* journal, enum nvme_io_opcode opcode, uint64_t count) {
    struct section* first = journal_section(journal, journal->committed);
    return io_transfer(journal->volume, opcode, JOURNAL_START + (first - journal->ring) * SECTION_SECTORS,
                       count * SECTION_SECTORS, first);
}

/* The next section is known to be on the drive: its data are made whole again, and reads begin to find them. */
static void publish(struct journal* journal) {
    const uint64_t number = journal->committed++;
    struct section* section = journal_section(journal, number);
    for (uint32_t index = 0; index < PAGE_SECTORS; ++index)
        section->data[index].stamp = section->displaced[index];
    struct slot* bucket = bucket_of(journal, section->page);
    slot_of(journal, number)->older = bucket->newest;
    bucket->newest = number;
}

void journal_filled(struct journal* journal, uint64_t number) {
    struct section* section = journal_section(journal, number);
    section->stamp = number;
    for (uint32_t index = 0; index < PAGE_SECTORS; ++index) {
        section->displaced[index] = section->data[index].stamp;
        section->data[index].stamp = number;
    }
    slot_of(journal, number)->filled = number;
    if (number == journal->committed)
        task_wake(&journal->awaiting_commit);
}

static uint64_t count_filled(const struct journal* journal) {
    const uint64_t first = journal->committed, limit = run_from(journal, first);
    const struct slot* slots = slot_of(journal, first);
    uint64_t count = 0;
    while (count < limit && slots[count].filled == first + count)
        ++count;
    return count;
}

enum nvme_status journal_commit(struct journal* journal, uint64_t end) {
    while (journal->committed < end) {
        if (journal->failure)
            return journal->failure;
        uint64_t count = journal->is_committing ? 0 : count_filled(journal);
        if (count == 0) {
            task_wait(&journal->awaiting_commit);
            continue;
        }
        journal->is_committing = true;
        journal->failure = transfer(journal, NVME_WRITE, count);
        for (; count > 0 && !journal->failure; --count)
            publish(journal);
        journal->is_committing = false;
        task_wake(&journal->awaiting_commit);
    }
    return NVME_SUCCESS;
}

void journal_begin_read(struct journal* journal, struct reader* reader) {
    reader->tail = journal->tail;
    list_append(&journal->readers, reader);
}

void journal_end_read(struct journal* journal, struct reader* reader) {
    if (reader == list_first(&journal->readers))
        task_wake(&journal->awaiting_readers);
    list_remove(&journal->readers, reader);
}

uint32_t journal_find(const struct journal* journal, uint64_t first, uint64_t end, uint64_t page, uint32_t wanted,
                      const struct section* found[PAGE_SECTORS]) {
    uint32_t missing = wanted;
    for (uint64_t number = bucket_of(journal, page)->newest; number >= first && missing;
         number = slot_of(journal, number)->older) {
        const struct section* section = journal_section(journal, number);
        if (number >= end || section->page != page)
            continue;
        for (uint32_t here = section->present & missing; found && here; here &= here - 1)
            found[__builtin_ctz(here)] = section;
        missing &= ~section->present;
    }
    return wanted & ~missing;
}

enum nvme_status journal_store_superblock(const struct journal* journal, uint64_t tail) {
    const struct volume* volume = journal->volume;
    struct superblock superblock = {FORMAT_MAGIC, FORMAT_VERSION, journal->layout.sections, volume->sectors,
                                    .tail = tail};
    cipher_tag(volume, UINT64_MAX, &superblock, offsetof(struct superblock, tag), &superblock.tag);
    const enum nvme_status status = io_transfer(volume, NVME_WRITE, 0, 1, &superblock);
    return status ? status : io_flush(volume);
}

/* Leaves `tail` alone if there is no superblock yet. */
static enum nvme_status load_superblock(struct journal* journal) {
    const struct volume* volume = journal->volume;
    struct superblock superblock;
    const enum nvme_status status = io_transfer(volume, NVME_READ, 0, 1, &superblock);
    if (status || is_blank(&superblock, sizeof superblock))
        return status;
    if (memcmp(superblock.magic, FORMAT_MAGIC, sizeof superblock.magic) != 0 || superblock.version != FORMAT_VERSION ||
        superblock.sections != journal->layout.sections || superblock.sectors != volume->sectors)
        return NVME_INVALID_FORMAT;
    if (!cipher_verify(volume, UINT64_MAX, &superblock, offsetof(struct superblock, tag), &superblock.tag))
        return NVME_UNRECOVERED_READ_ERROR;
    journal->tail = superblock.tail;
    return NVME_SUCCESS;
}

static bool is_whole(const struct section* section, uint64_t number) {
    for (uint32_t index = 0; index < PAGE_SECTORS; ++index)
        if (section->data[index].stamp != number)
            return false;
    return section->stamp == number;
}

/* Each read is as long as all before it, so an empty journal costs one section. */
static enum nvme_status load_sections(struct journal* journal) {
    for (uint64_t loaded; (loaded = journal->committed - journal->tail) < journal->layout.sections;) {
        uint64_t count =
            least(least(loaded + 1, journal->layout.sections - loaded), run_from(journal, journal->committed));
        const enum nvme_status status = transfer(journal, NVME_READ, count);
        if (status)
            return status;
        for (; count > 0; --count) {
            const struct section* section = journal_section(journal, journal->committed);
            if (!is_whole(section, journal->committed))
                return NVME_SUCCESS;
            if (section->page >= journal->volume->sectors / PAGE_SECTORS || section->present >> PAGE_SECTORS)
                return NVME_UNRECOVERED_READ_ERROR;
            publish(journal);
        }
    }
    return NVME_SUCCESS;
}

void journal_load(struct journal* journal, const struct volume* volume, struct layout layout) {
    struct section* ring = (struct section*)volume->memory;
    struct slot* slots = (struct slot*)(ring + layout.sections);
    if (journal->volume) /* The first time, the memory is still clear. */
        memset(slots, 0, layout.sections * sizeof *slots);
    *journal = (struct journal){.volume = volume, .layout = layout, .ring = ring, .slots = slots, .tail = 1};
    const enum nvme_status status = volume->sectors > 0 ? load_superblock(journal) : NVME_INVALID_NAMESPACE;
    journal->freed = journal->committed = journal->tail;
    journal->failure = status ? status : load_sections(journal);
    journal->head = journal->committed;
}
