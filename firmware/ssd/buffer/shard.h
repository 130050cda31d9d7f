/* The write buffer is shared out among the cores, in *shards*. Each has slots of its own, for its own pages, and drains
 * them by itself. All else in this folder works on the shard of the core that it runs on. */
#pragma once

#include "firmware/ssd/buffer/buffer.h"
#include "firmware/ssd/kernel/task.h"

struct slots {
    struct list by_use;       /* the pages that are not draining, least recently written first */
    struct list stale, clean; /* the free slots */
    uint32_t count, free;
    uint32_t pages_in_use;

    struct buffered_page* pages; /* those in use have slots */
    uint32_t pages_made;
    struct list unused_pages;
    struct buffered_page** buckets;
    struct mutex* locks;
};

struct drains {
    struct list pages;
    uint32_t page_count;
    uint32_t running, gathering, most;
    uint32_t above; /* slots in use */
    uint32_t fence_first, fence_end;
    enum nvme_status error; /* why nothing can be drained, or NVME_SUCCESS */
    bool at_leisure;

    struct mutex claiming;
    uint32_t claimed, wanted;
    struct waiters changed;
};

struct shard {
    struct slots slots;
    struct drains drains;
    /* The buffer's one port serves in order, so each write that waits at it also delays reads and drains. */
    struct semaphore writers;
    struct mutex scrubbing;
    struct waiters for_work; /* the background task */
    uint32_t index;
};

extern struct shard shards[SSD_MAX_CORES];
extern uint32_t shard_count;

static inline struct shard* this_shard(void) {
    return this_core()->shard;
}

/* A run of 128 KiB stays together, so that most commands need one core, and its pages lie side by side on flash. */
static inline uint32_t shard_of(uint32_t page) {
    const uint32_t scattered = (page / 32) * 0x9e3779b1U;
    return (uint64_t)scattered * shard_count >> 32;
}

/* `start` is called for each, on its core. */
void shards_start(void (*start)(void));
/* Does something on each shard's core, side by side. Returns a failure, if there is any. */
enum nvme_status shards_do(enum nvme_status (*action)(const void* argument), const void* argument);
