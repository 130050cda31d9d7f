/* A fixed number of buckets, each a chain of objects. The hashmap and the dictionary put their own entries in it. */
#pragma once

#include "firmware/apps/pmem/library/audit.h"

/* An entry starts with this. */
struct chained {
    pool_ref next;
};

struct hash_table {
    uint64_t entries;
    uint64_t bucket_count; /* a power of two */
    pool_ref buckets;
};

struct hash_table* hash_table_create(struct pool* pool, uint64_t expected_entries);

/* The link at the start of a chain. */
static inline pool_ref* hash_table_bucket(const struct pool* pool, const struct hash_table* table, uint64_t hash) {
    return (pool_ref*)pool_at(pool, table->buckets) + (hash & (table->bucket_count - 1));
}

/* Puts a newly allocated entry on the empty link at the end of a chain. */
void hash_table_append(struct pool* pool, struct hash_table* table, pool_ref* link, struct chained* entry);

/* Checks a table's count and the places of its entries. `claim` claims an entry and gives its hash; `visit` sees it
 * once the way to it is known to be sound. */
struct hash_table_checker {
    uint64_t (*claim)(const void* context, pool_ref entry);
    void (*visit)(const void* context, const void* entry);
    const void* context;
};
void hash_table_check(const struct audit* audit, pool_ref head, const struct hash_table_checker* checker);
