#include "firmware/host/block/tagged.h"

#include "firmware/host/block/tag_cache.h"
#include "firmware/host/block/task.h"
#include "firmware/host/block/write_back.h"
#include "firmware/runtime/cpu.h"

#include <string.h>

/* A walk over the sectors of a read or a write, a page at a time. */
struct part {
    uint64_t first, end;
    uint8_t* data;
    uint64_t stop; /* the end of the whole */
};

static struct part part_at(uint64_t first, uint8_t* data, uint64_t stop) {
    return (struct part){first, least(first - first % PAGE_SECTORS + PAGE_SECTORS, stop), data, stop};
}

static struct part first_part(const struct request* request) {
    const uint64_t first = nvme_first_block(&request->command);
    return part_at(first, (uint8_t*)request->data, first + nvme_block_count(&request->command));
}

static uint8_t* data_of(const struct part* part, uint64_t sector) {
    return part->data + (sector - part->first) * SECTOR_SIZE;
}

static bool advance(struct part* part) {
    *part = part_at(part->end, data_of(part, part->end), part->stop);
    return part->first < part->stop;
}

/* Likewise, between pages that take long: a commit on this hart may be holding the others up. */
static bool advance_in_turn(struct part* part) {
    if (part->end < part->stop)
        task_yield();
    return advance(part);
}

static uint32_t sectors_of(const struct part* part) {
    return ((1U << (part->end - part->first)) - 1) << part->first % PAGE_SECTORS;
}

static enum nvme_status make_room(struct journal* journal) {
    enum nvme_status status = journal->failure;
    while (!status && (!journal->is_writable || journal->head - journal->freed == journal->layout.sections)) {
        if (journal->is_writing_back)
            task_wait(&journal->awaiting_write_back);
        else if (journal->committed < journal->head)
            status = journal_commit(journal, journal->head);
        else
            status = write_back(journal);
    }
    return status;
}

static void fill_section(const struct volume* volume, struct section* section, const struct part* part) {
    section->page = part->first / PAGE_SECTORS;
    section->present = sectors_of(part);
    for (uint64_t sector = part->first; sector < part->end; ++sector) {
        uint8_t* ciphertext = (uint8_t*)&section->data[sector % PAGE_SECTORS];
        cipher_encrypt(volume, sector, ciphertext, data_of(part, sector));
        cipher_tag(volume, sector, ciphertext, SECTOR_SIZE, &section->tags[sector % PAGE_SECTORS]);
    }
}

enum nvme_status tagged_write(struct journal* journal, const struct request* request) {
    struct part part = first_part(request);
    uint64_t number;
    do {
        const enum nvme_status status = make_room(journal);
        if (status)
            return status;
        number = journal->head++;
        task_unlock();
        fill_section(journal->volume, journal_section(journal, number), &part);
        task_lock();
        journal_filled(journal, number);
    } while (advance_in_turn(&part));
    /* Forced, it needs the sections before its own to be durable too, since a replay stops at a gap. */
    const enum nvme_status status = journal_commit(journal, number + 1);
    return !status && (request->command.cdw12 & NVME_IO_FUA) ? io_flush(journal->volume) : status;
}

static uint32_t look_up(const struct journal* journal, const struct reader* reader, const struct part* part,
                        const struct section* found[PAGE_SECTORS]) {
    return journal_find(journal, reader->tail, UINT64_MAX, part->first / PAGE_SECTORS, sectors_of(part), found);
}

static bool is_all_in_journal(const struct journal* journal, const struct reader* reader, struct part part) {
    do {
        if (look_up(journal, reader, &part, NULL) != sectors_of(&part))
            return false;
    } while (advance(&part));
    return true;
}

/* Checks and decrypts each sector: the journal's if it has one, and else what was read from the drive. The tags are
 * copied under the lock, as a write-back may change them later. */
static enum nvme_status open_part(const struct journal* journal, const struct reader* reader, const struct part* part,
                                  const struct tag_page* stored) {
    const struct section* found[PAGE_SECTORS] = {NULL};
    struct tag tags[PAGE_SECTORS];
    look_up(journal, reader, part, found);
    for (uint64_t sector = part->first; sector < part->end; ++sector) {
        const uint32_t index = sector % PAGE_SECTORS;
        tags[index] = found[index] ? found[index]->tags[index] : *tags_get(stored, sector);
    }
    enum nvme_status status = NVME_SUCCESS;
    task_unlock();
    for (uint64_t sector = part->first; sector < part->end && !status; ++sector) {
        const uint32_t index = sector % PAGE_SECTORS;
        uint8_t* data = data_of(part, sector);
        const uint8_t* ciphertext = found[index] ? (const uint8_t*)&found[index]->data[index] : data;
        if (!is_blank(&tags[index], sizeof *tags)) {
            if (cipher_verify(journal->volume, sector, ciphertext, SECTOR_SIZE, &tags[index]))
                cipher_decrypt(journal->volume, sector, data, ciphertext);
            else
                status = NVME_UNRECOVERED_READ_ERROR;
        } else if (!is_blank(data, SECTOR_SIZE)) {
            memset(data, 0, SECTOR_SIZE);
        }
    }
    task_lock();
    return status;
}

static enum nvme_status read_from_journal(const struct journal* journal, const struct reader* reader,
                                          struct part part) {
    enum nvme_status status;
    do
        status = open_part(journal, reader, &part, NULL);
    while (!status && advance_in_turn(&part));
    return status;
}

/* The first page of tags is read beside the data, and each further one when it is needed. */
static enum nvme_status read_from_drive(const struct journal* journal, const struct reader* reader, struct part part) {
    struct io_group reads = {0};
    io_move(&reads, journal->volume, NVME_READ, journal->layout.data_start + part.first, part.stop - part.first,
            part.data);
    enum nvme_status status;
    do {
        struct tag_page* tags = tags_pin(journal->volume, tag_page_of(&journal->layout, part.first));
        status = io_wait(&reads) ? reads.status : tags_await(tags);
        if (!status)
            status = open_part(journal, reader, &part, tags);
        tags_unpin(tags);
    } while (!status && advance_in_turn(&part));
    return status;
}

enum nvme_status tagged_read(struct journal* journal, const struct request* request) {
    const struct part part = first_part(request);
    struct reader reader;
    journal_begin_read(journal, &reader);
    const enum nvme_status status = is_all_in_journal(journal, &reader, part)
                                        ? read_from_journal(journal, &reader, part)
                                        : read_from_drive(journal, &reader, part);
    journal_end_read(journal, &reader);
    return status;
}

static bool touches_journal(const struct journal* journal, uint64_t first, uint64_t end) {
    for (uint64_t number = journal->tail; number < journal->committed; ++number) {
        const uint64_t start = journal_section(journal, number)->page * PAGE_SECTORS;
        if (start < end && first < start + PAGE_SECTORS)
            return true;
    }
    return false;
}

/* Of a part of one page of tags. */
static enum nvme_status clear_some_tags(const struct journal* journal, uint64_t first, uint64_t end) {
    static const struct tag blank;
    struct io_group writes = {0};
    struct tag_page* page = tags_pin(journal->volume, tag_page_of(&journal->layout, first));
    const enum nvme_status status = tags_await(page);
    for (uint64_t sector = first; sector < end && !status; ++sector)
        if (!is_blank(tags_get(page, sector), sizeof blank))
            tags_set(page, sector, &blank);
    tags_write(&writes, page);
    io_wait(&writes);
    tags_unpin(page);
    return status ? status : writes.status;
}

/* The steps of a discard, each for one range. */

static enum nvme_status empty_journal(struct journal* journal, uint64_t first, uint64_t end) {
    return touches_journal(journal, first, end) ? write_back(journal) : NVME_SUCCESS;
}

static uint64_t round_up_to_tag_page(uint64_t sector) {
    return (sector + PAGE_TAGS - 1) / PAGE_TAGS * PAGE_TAGS;
}

static enum nvme_status clear_partial_tag_pages(struct journal* journal, uint64_t first, uint64_t end) {
    const uint64_t head_end = least(round_up_to_tag_page(first), end), tail = most(end - end % PAGE_TAGS, head_end);
    const enum nvme_status status = first < head_end ? clear_some_tags(journal, first, head_end) : NVME_SUCCESS;
    return status || tail == end ? status : clear_some_tags(journal, tail, end);
}

static enum nvme_status clear_whole_tag_pages(struct journal* journal, uint64_t first, uint64_t end) {
    const uint64_t place = tag_page_of(&journal->layout, round_up_to_tag_page(first));
    const uint64_t stop = tag_page_of(&journal->layout, end);
    if (place >= stop)
        return NVME_SUCCESS;
    tags_forget(journal->volume, place, stop);
    return io_deallocate(journal->volume, place, stop - place);
}

static enum nvme_status free_data(struct journal* journal, uint64_t first, uint64_t end) {
    return io_deallocate(journal->volume, journal->layout.data_start + first, end - first);
}

static enum nvme_status for_each_range(struct journal* journal, const struct request* request,
                                       enum nvme_status (*step)(struct journal*, uint64_t first, uint64_t end)) {
    const struct nvme_command* command = &request->command;
    if (command->opcode == NVME_WRITE_ZEROES)
        return step(journal, nvme_first_block(command), nvme_first_block(command) + nvme_block_count(command));
    enum nvme_status status = NVME_SUCCESS;
    for (uint32_t index = 0; index < nvme_range_count(command) && !status; ++index) {
        const struct nvme_range range = range_of(request, index);
        if (range.blocks > 0)
            status = step(journal, range.lba, range.lba + range.blocks);
    }
    return status;
}

/* Clearing a sector's tag discards it in one step, so this needs no journal. That cannot be undone, so a drive that
 * refuses deallocations, or writes, must say so first: it is sent an empty deallocation, and the writes come before the
 * real ones. Once the tags are clear the request has succeeded. Freeing the data, which must wait until that is
 * durable, only gives the drive its space back. */
enum nvme_status tagged_discard(struct journal* journal, const struct request* request) {
    enum nvme_status status = io_deallocate(journal->volume, 0, 0);
    if (!status)
        status = for_each_range(journal, request, empty_journal);
    if (!status)
        status = for_each_range(journal, request, clear_partial_tag_pages);
    if (!status)
        status = for_each_range(journal, request, clear_whole_tag_pages);
    if (status) { /* The cache may now be ahead of the drive, and no section makes up for that. */
        tags_forget(journal->volume, 0, UINT64_MAX);
        return status;
    }
    status = io_flush(journal->volume);
    if (!status)
        for_each_range(journal, request, free_data);
    const bool is_forced = request->command.opcode == NVME_WRITE_ZEROES && (request->command.cdw12 & NVME_IO_FUA);
    return is_forced ? status : NVME_SUCCESS;
}
