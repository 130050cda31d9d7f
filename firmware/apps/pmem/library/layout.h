/* What a pool looks like in persistent memory, and how stores reach it. Private to the library. */
#pragma once

#include "firmware/apps/pmem/library/pool.h"
#include "firmware/runtime/persist.h"

#include <stdatomic.h>

enum {
    SIZE_CLASSES = 31, /* a block of class n has 2^n lines */
    LOG_START = 4096,
    LOG_SIZE = 28672,
    HEAP_START = LOG_START + LOG_SIZE, /* the first block is the root object */
};

struct pool_header {
    /* The two words that commit are volatile so that each is written by one store. */
    volatile uint64_t magic;
    uint64_t size;
    uint64_t root_size;
    char kind[32];

    _Alignas(CACHE_LINE) volatile uint64_t epoch; /* the number of transactions that have ended */

    _Alignas(CACHE_LINE) pool_ref heap_end; /* nothing from here on has ever been allocated */
    pool_ref free_blocks[SIZE_CLASSES];     /* lists, linked through each block's first word */
};

static inline struct pool_header* header_of(const struct pool* pool) {
    return pool_at(pool, 0);
}

static inline unsigned size_class(uint64_t size) {
    return size <= CACHE_LINE ? 0 : 64 - __builtin_clzll((size - 1) / CACHE_LINE);
}

static inline uint64_t class_size(unsigned rank) {
    return (uint64_t)CACHE_LINE << rank;
}

static inline void write_back(const struct pool* pool, pool_ref start, uint64_t size) {
    if (pool->needs_flush)
        cache_clean(pool_at(pool, start), size);
    else if (pool->sync)
        pool->sync(pool_at(pool, start), size);
}

/* What was written back is durable before any later store is. */
static inline void order_stores(const struct pool* pool) {
    if (pool->needs_flush)
        persist_fence();
    else
        atomic_signal_fence(memory_order_seq_cst);
}

/* Sets a word of the header after all that was written back is durable, and before anything that follows is. */
static inline void commit_word(const struct pool* pool, volatile uint64_t* word, uint64_t value) {
    order_stores(pool);
    *word = value;
    write_back(pool, pool_ref_of(pool, (const void*)word), sizeof *word);
    order_stores(pool);
}
