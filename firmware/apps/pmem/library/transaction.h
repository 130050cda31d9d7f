/* Changing a pool. A transaction starts with the first change; after a power cut, all of it has happened or none. */
#pragma once

#include "firmware/apps/pmem/library/pool.h"

/* Must come before a change to an object, unless this transaction allocated it. */
void tx_add(struct pool* pool, const void* first, size_t size);

static inline void tx_set(struct pool* pool, uint64_t* word, uint64_t value) {
    tx_add(pool, word, sizeof *word);
    *word = value;
}

/* The object starts a cache line, and is not cleared. */
void* tx_allocate(struct pool* pool, size_t size);
/* `size` is what was asked of tx_allocate. */
void tx_free(struct pool* pool, const void* object, size_t size);

static inline bool tx_in_progress(const struct pool* pool) {
    return pool->changed_count > 0 || pool->freed_count > 0;
}

/* Returns when the transaction is durable. */
void tx_commit(struct pool* pool);
