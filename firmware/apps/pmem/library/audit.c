#include "firmware/apps/pmem/library/audit.h"

#include "firmware/apps/pmem/library/layout.h"

size_t audit_scratch_size(const struct pool* pool) {
    return header_of(pool)->heap_end / CACHE_LINE / 8 + 1;
}

/* Returns whether the line was claimed before. */
static bool claim_line(const struct audit* audit, pool_ref line) {
    uint8_t* byte = &audit->claimed[line / CACHE_LINE / 8];
    const uint8_t bit = 1U << line / CACHE_LINE % 8, before = *byte;
    *byte |= bit;
    return before & bit;
}

const void* audit_claim(const struct audit* audit, pool_ref object, uint64_t size) {
    struct pool* pool = audit->pool;
    const pool_ref heap_end = header_of(pool)->heap_end;
    const unsigned rank = size_class(size);
    if (object % CACHE_LINE != 0 || object < HEAP_START || object > heap_end || rank >= SIZE_CLASSES ||
        class_size(rank) > heap_end - object)
        pool_fail(pool, "a reference to %lu bytes at %#lx names no block of the heap", size, object);
    for (pool_ref line = object; line < object + class_size(rank); line += CACHE_LINE)
        if (claim_line(audit, line))
            pool_fail(pool, "the line at %#lx is used twice", line);
    return pool_at(pool, object);
}

struct audit audit_begin(struct pool* pool, void* scratch) {
    const struct pool_header* header = header_of(pool);
    const struct audit audit = {pool, scratch};
    audit_claim(&audit, HEAP_START, header->root_size);
    for (unsigned rank = 0; rank < SIZE_CLASSES; ++rank)
        for (pool_ref block = header->free_blocks[rank]; block;)
            block = *(const pool_ref*)audit_claim(&audit, block, class_size(rank));
    return audit;
}

void audit_end(const struct audit* audit) {
    for (pool_ref line = HEAP_START; line < header_of(audit->pool)->heap_end; line += CACHE_LINE)
        if (!claim_line(audit, line))
            pool_fail(audit->pool, "the line at %#lx has leaked", line);
}

void audit_require(const struct audit* audit, bool holds, const void* object, const char* fault) {
    if (!holds)
        pool_fail(audit->pool, "the object at %#lx %s", pool_ref_of(audit->pool, object), fault);
}
