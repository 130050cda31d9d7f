/* A pool of persistent objects, in the manner of PMDK's libpmemobj. Objects name each other by offset, so a pool may be
 * mapped anywhere. There is no global state; a pool serves one thread at a time. */
#pragma once

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An object's offset in its pool, or zero for none. */
typedef uint64_t pool_ref;

enum { TX_MOST_RANGES = 128, TX_MOST_FREES = 8 };

struct pool_range {
    pool_ref start;
    uint64_t size;
};

/* The volatile side of a pool. */
struct pool {
    uint8_t* base;
    uint64_t size;
    bool needs_flush;
    /* For a file in a page cache, where flushing is of no use: makes a range durable. */
    void (*sync)(const void* first, uint64_t size);
    bool published; /* until then, changes are neither logged nor flushed */

    /* The transaction in progress. */
    uint64_t log_used;
    uint64_t changed_count;
    uint64_t freed_count;
    struct pool_range changed[TX_MOST_RANGES];
    struct pool_range freed[TX_MOST_FREES];

    jmp_buf on_failure;
    char failure[128];
};

/* `base` starts a cache line. Without `needs_flush`, stores must become durable in program order. */
void pool_attach(struct pool* pool, void* base, uint64_t size, bool needs_flush);

/* All that follows must be called from within `body`. Returns NULL, or why it failed. A failure leaves the pool as a
 * power cut would, for pool_open to recover. */
const char* pool_try(struct pool* pool, void (*body)(struct pool* pool, const void* context), const void* context);
_Noreturn void pool_fail(struct pool* pool, const char* format, ...) __attribute__((format(printf, 2, 3)));

/* Discards what the memory held, and returns a new root object, not cleared. `kind` says what the pool is for, in up to
 * 31 characters. The pool exists only once pool_publish has made it, with all that was put in it, durable. */
void* pool_create(struct pool* pool, const char* kind, size_t root_size);
void pool_publish(struct pool* pool);

/* Rolls back the transaction that was interrupted, if any, and returns the root object. */
void* pool_open(struct pool* pool, const char* kind);

static inline void* pool_at(const struct pool* pool, pool_ref object) {
    return pool->base + object;
}

static inline pool_ref pool_ref_of(const struct pool* pool, const void* object) {
    return (const uint8_t*)object - pool->base;
}
