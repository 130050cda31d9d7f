#include "firmware/host/block/write_back.h"

#include "firmware/host/block/tag_cache.h"
#include "firmware/host/block/task.h"
#include "firmware/runtime/cpu.h"

/* Sections whose writes are in flight together. They pin their tags, so all journals take turns at the one batch. */
enum { BATCH = TAG_CACHE_PAGES / 4 };

static struct {
    bool is_taken;
    struct list waiters;
    uint32_t count;
    struct entry {
        struct section* section;
        uint32_t live; /* its sectors that no later section replaces */
        struct tag_page* tags;
    } entries[BATCH];
} batch;

static void write_data(struct io_group* writes, const struct journal* journal, const struct entry* entry) {
    const uint64_t place = journal->layout.data_start + entry->section->page * PAGE_SECTORS;
    for (uint32_t left = entry->live; left;) {
        const uint32_t first = __builtin_ctz(left), count = __builtin_ctz(~(left >> first));
        io_move(writes, journal->volume, NVME_WRITE, place + first, count, &entry->section->data[first]);
        left &= ~0U << (first + count);
    }
}

static enum nvme_status set_tags(const struct entry* entry) {
    const enum nvme_status status = tags_await(entry->tags);
    for (uint32_t left = entry->live; left && !status; left &= left - 1) {
        const uint32_t index = __builtin_ctz(left);
        tags_set(entry->tags, entry->section->page * PAGE_SECTORS + index, &entry->section->tags[index]);
    }
    return status;
}

/* Takes sections from `*next` on, until the batch is full. */
static enum nvme_status write_batch(const struct journal* journal, uint64_t* next, uint64_t end) {
    struct io_group writes = {0};
    for (batch.count = 0; batch.count < BATCH && *next < end; ++*next) {
        struct section* section = journal_section(journal, *next);
        const uint32_t live =
            section->present & ~journal_find(journal, *next + 1, end, section->page, section->present, NULL);
        if (!live)
            continue;
        struct entry* entry = &batch.entries[batch.count++];
        *entry = (struct entry){section, live,
                                tags_pin(journal->volume, tag_page_of(&journal->layout, section->page * PAGE_SECTORS))};
        write_data(&writes, journal, entry);
    }
    enum nvme_status status = NVME_SUCCESS;
    for (uint32_t index = 0; index < batch.count && !status; ++index)
        status = set_tags(&batch.entries[index]);
    for (uint32_t index = 0; index < batch.count; ++index)
        tags_write(&writes, batch.entries[index].tags);
    io_wait(&writes);
    for (uint32_t index = 0; index < batch.count; ++index)
        tags_unpin(batch.entries[index].tags);
    return status ? status : writes.status;
}

/* The sections must be durable before their places change, and those before the sections are given up. */
static enum nvme_status write_sections(const struct journal* journal, uint64_t end) {
    enum nvme_status status = io_flush(journal->volume);
    for (uint64_t next = journal->tail; next < end && !status;) {
        while (batch.is_taken)
            task_wait(&batch.waiters);
        batch.is_taken = true;
        status = write_batch(journal, &next, end);
        batch.is_taken = false;
        task_wake(&batch.waiters);
        task_yield();
    }
    return status ? status : io_flush(journal->volume);
}

static void free_sections(struct journal* journal) {
    for (const struct reader* oldest; (oldest = list_first(&journal->readers)) && oldest->tail < journal->tail;)
        task_wait(&journal->awaiting_readers);
    journal->freed = journal->tail;
}

enum nvme_status write_back(struct journal* journal) {
    const uint64_t end = journal->committed;
    /* A cut may have left sections beyond a torn one, but none a whole ring ahead. */
    const uint64_t tail = journal->is_writable ? end : end + journal->layout.sections;
    journal->is_writing_back = true;
    enum nvme_status status = journal->tail < end ? write_sections(journal, end) : NVME_SUCCESS;
    if (!status)
        status = journal_store_superblock(journal, tail);
    if (!status) {
        journal->tail = tail;
        journal->committed = most(journal->committed, tail);
        journal->head = most(journal->head, tail);
        free_sections(journal);
        journal->is_writable = true;
    }
    journal->is_writing_back = false;
    task_wake(&journal->awaiting_write_back);
    return status;
}
