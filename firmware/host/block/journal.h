/* The journal of crypt-integrity: a ring of sections on the drive, and its copy in memory. A section is reserved,
 * filled, committed to the ring on the drive, written back to where its data and tags belong, and at last freed:
 *
 *     freed <= tail <= committed <= head <= freed + layout.sections */
#pragma once

#include "firmware/host/block/format.h"

/* What memory alone knows of a place in the ring. Numbers below the tail, zero among them, stand for none. */
struct slot {
    uint64_t filled; /* the number of the last section that was made ready here */
    uint64_t older;  /* the section before this one in its bucket */
    uint64_t newest; /* of the committed sections whose pages hash to this place */
};

struct journal {
    const struct volume* volume;
    struct layout layout;
    struct section* ring;
    struct slot* slots;
    uint64_t freed, tail, committed, head;

    /* After a failed commit nobody knows what the drive holds, and the journal must be loaded again. */
    enum nvme_status failure;
    /* False until the first write-back after loading, which moves on to numbers that no stale section has. */
    bool is_writable;
    bool is_committing, is_writing_back;
    struct list readers; /* the oldest first */
    struct list awaiting_commit, awaiting_write_back, awaiting_readers;
};

/* While a read is under way, the sections that it may need are not freed. So whatever a write-back changes under it,
 * it finds in the journal afterwards. */
struct reader {
    struct link link;
    uint64_t tail;
};

static inline struct section* journal_section(const struct journal* journal, uint64_t number) {
    return &journal->ring[number % journal->layout.sections];
}

/* With the volume claimed: reads the superblock and the whole sections after its tail, or sets `failure`. */
void journal_load(struct journal* journal, const struct volume* volume, struct layout layout);
enum nvme_status journal_store_superblock(const struct journal* journal, uint64_t tail);

/* Of the section at `head`, which its writer has taken and filled in without waiting. */
void journal_filled(struct journal* journal, uint64_t number);
/* Returns when all sections below `end` are on the drive. One waiter writes all that are filled, for all. */
enum nvme_status journal_commit(struct journal* journal, uint64_t end);

void journal_begin_read(struct journal* journal, struct reader* reader);
void journal_end_read(struct journal* journal, struct reader* reader);
/* Looks for the `wanted` sectors of a page in the committed sections from `first` to `end`. Returns those that it
 * found, and the newest section of each in `found`, unless that is NULL. */
uint32_t journal_find(const struct journal* journal, uint64_t first, uint64_t end, uint64_t page, uint32_t wanted,
                      const struct section* found[PAGE_SECTORS]);
