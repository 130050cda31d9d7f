#include "firmware/apps/pmem/library/pool.h"

#include "firmware/apps/pmem/library/layout.h"
#include "firmware/apps/pmem/library/transaction.h"
#include "firmware/apps/pmem/library/undo_log.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const uint64_t pool_magic = 0x316c6f6f70666f43; /* "Cofpool1" */

void pool_attach(struct pool* pool, void* base, uint64_t size, bool needs_flush) {
    pool->base = base;
    pool->size = size;
    pool->needs_flush = needs_flush;
    pool->sync = NULL;
}

const char* pool_try(struct pool* pool, void (*body)(struct pool* pool, const void* context), const void* context) {
    if (setjmp(pool->on_failure))
        return pool->failure;
    body(pool, context);
    return NULL;
}

void pool_fail(struct pool* pool, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(pool->failure, sizeof pool->failure, format, arguments);
    va_end(arguments);
    longjmp(pool->on_failure, 1);
}

static struct pool_header* begin(struct pool* pool, bool published) {
    if (pool->size < HEAP_START)
        pool_fail(pool, "a pool needs more than %d bytes of persistent memory, not %lu", HEAP_START, pool->size);
    pool->published = published;
    pool->log_used = pool->changed_count = pool->freed_count = 0;
    return header_of(pool);
}

void* pool_create(struct pool* pool, const char* kind, size_t root_size) {
    struct pool_header* header = begin(pool, false);
    commit_word(pool, &header->magic, 0);
    *header = (struct pool_header){.size = pool->size, .root_size = root_size, .heap_end = HEAP_START};
    strncpy(header->kind, kind, sizeof header->kind - 1);
    undo_log_erase(pool);
    return tx_allocate(pool, root_size);
}

void pool_publish(struct pool* pool) {
    struct pool_header* header = header_of(pool);
    write_back(pool, 0, sizeof *header);
    write_back(pool, HEAP_START, header->heap_end - HEAP_START);
    commit_word(pool, &header->magic, pool_magic);
    pool->published = true;
}

void* pool_open(struct pool* pool, const char* kind) {
    const struct pool_header* header = begin(pool, true);
    if (header->magic != pool_magic)
        pool_fail(pool, "the pool is not created");
    if (strncmp(header->kind, kind, sizeof header->kind) != 0)
        pool_fail(pool, "the pool was created for %.31s, not for %s", header->kind, kind);
    if (header->size > pool->size)
        pool_fail(pool, "the pool has %lu bytes, but only %lu are mapped", header->size, pool->size);
    undo_log_roll_back(pool);
    if (header->heap_end <= HEAP_START || header->heap_end > header->size)
        pool_fail(pool, "the heap ends at %#lx, outside the pool", header->heap_end);
    return pool_at(pool, HEAP_START);
}
