/* A write-through cache of the drive's pages, which DMA fills and empties in place.
 *
 * It is set-associative, and replaces a set's least recently used page. A set's lock is never held across I/O, and a
 * frame's only across its own, so the threads' misses overlap. A thread pins one page at a time, and a set has a way
 * for each thread, so a miss always finds a frame. */
#pragma once

#include "firmware/apps/storage/library/threads.h"

enum { CACHE_WAYS = MOST_THREADS };

struct frame {
    void* bytes;
    struct lock lock; /* of the bytes, where they can change */

    /* The cache's own. */
    uint32_t pins;
    uint64_t page, last_use;
    bool filled;
};

/* The size is rounded up to whole sets. */
void cache_open(uint64_t pages);

/* Reads the page if need be. It stays in its frame until it is unpinned. */
struct frame* cache_pin(uint64_t page);
void cache_unpin(struct frame* frame);

/* Returns when the drive has the frame's bytes. The caller holds its lock. */
void cache_write_through(const struct frame* frame);
