/* The allocator's own words change under the undo log like any others, which is all that makes it safe from cuts. */
#include "firmware/apps/pmem/library/transaction.h"

#include "firmware/apps/pmem/library/layout.h"
#include "firmware/apps/pmem/library/undo_log.h"

static bool is_changed(const struct pool* pool, struct pool_range range) {
    for (const struct pool_range* known = pool->changed; known < pool->changed + pool->changed_count; ++known)
        if (known->start <= range.start && range.start + range.size <= known->start + known->size)
            return true;
    return false;
}

static void note_change(struct pool* pool, struct pool_range range) {
    if (pool->changed_count == TX_MOST_RANGES)
        pool_fail(pool, "a transaction changes more than %d ranges; change less in each", TX_MOST_RANGES);
    pool->changed[pool->changed_count++] = range;
}

static struct pool_range words_around(pool_ref start, uint64_t size) {
    const pool_ref first = start & -sizeof(uint64_t), end = (start + size + sizeof(uint64_t) - 1) & -sizeof(uint64_t);
    return (struct pool_range){first, end - first};
}

void tx_add(struct pool* pool, const void* first, size_t size) {
    const struct pool_range range = words_around(pool_ref_of(pool, first), size);
    if (!pool->published || is_changed(pool, range))
        return;
    note_change(pool, range);
    undo_log_append(pool, range);
}

static pool_ref take_block(struct pool* pool, size_t size) {
    struct pool_header* header = header_of(pool);
    const unsigned rank = size_class(size);
    if (rank >= SIZE_CLASSES)
        pool_fail(pool, "%zu bytes are too many for one object", size);
    const pool_ref reused = header->free_blocks[rank];
    if (reused) {
        const pool_ref* link = pool_at(pool, reused);
        tx_add(pool, link, sizeof *link); /* the new owner overwrites it, and a rollback needs it */
        tx_set(pool, &header->free_blocks[rank], *link);
        return reused;
    }
    const pool_ref fresh = header->heap_end;
    if (class_size(rank) > header->size - fresh)
        pool_fail(pool, "the pool's %lu bytes have no room for %zu more", header->size, size);
    tx_set(pool, &header->heap_end, fresh + class_size(rank));
    return fresh;
}

static void release_block(struct pool* pool, struct pool_range block) {
    pool_ref* list = &header_of(pool)->free_blocks[size_class(block.size)];
    tx_set(pool, pool_at(pool, block.start), *list);
    tx_set(pool, list, block.start);
}

void* tx_allocate(struct pool* pool, size_t size) {
    const pool_ref block = take_block(pool, size);
    if (pool->published)
        note_change(pool, words_around(block, size));
    return pool_at(pool, block);
}

void tx_free(struct pool* pool, const void* object, size_t size) {
    const struct pool_range block = {pool_ref_of(pool, object), size};
    /* A transaction releases blocks last. If it could allocate one again, it would overwrite it with no log. */
    if (!pool->published)
        release_block(pool, block);
    else if (pool->freed_count < TX_MOST_FREES)
        pool->freed[pool->freed_count++] = block;
    else
        pool_fail(pool, "a transaction frees more than %d objects; free fewer in each", TX_MOST_FREES);
}

void tx_commit(struct pool* pool) {
    if (!tx_in_progress(pool))
        return;
    for (uint64_t index = 0; index < pool->freed_count; ++index)
        release_block(pool, pool->freed[index]);
    for (uint64_t index = 0; index < pool->changed_count; ++index)
        write_back(pool, pool->changed[index].start, pool->changed[index].size);
    undo_log_retire(pool);
    pool->changed_count = pool->freed_count = 0;
}
