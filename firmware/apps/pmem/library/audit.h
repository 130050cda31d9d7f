/* Proves that each line of a pool's heap belongs to exactly one object or free block. A check that follows references
 * only through audit_claim cannot leave the heap or go in circles, whatever the damage. */
#pragma once

#include "firmware/apps/pmem/library/pool.h"

struct audit {
    struct pool* pool;
    uint8_t* claimed; /* a bit for each line */
};

size_t audit_scratch_size(const struct pool* pool);
/* Claims the root object and the free blocks. `scratch` is zeros. */
struct audit audit_begin(struct pool* pool, void* scratch);
/* Returns the object. `size` is what was asked of tx_allocate. */
const void* audit_claim(const struct audit* audit, pool_ref object, uint64_t size);
void audit_end(const struct audit* audit);

/* Fails unless `holds`, with the object's place and `fault`, which completes the sentence. */
void audit_require(const struct audit* audit, bool holds, const void* object, const char* fault);
