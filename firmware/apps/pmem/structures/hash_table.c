#include "firmware/apps/pmem/structures/hash_table.h"

#include "firmware/apps/pmem/library/transaction.h"

#include <string.h>

struct hash_table* hash_table_create(struct pool* pool, uint64_t expected_entries) {
    uint64_t bucket_count = 1;
    while (bucket_count < expected_entries)
        bucket_count *= 2;
    struct hash_table* table = tx_allocate(pool, sizeof *table);
    pool_ref* buckets = tx_allocate(pool, bucket_count * sizeof *buckets);
    memset(buckets, 0, bucket_count * sizeof *buckets);
    *table = (struct hash_table){.bucket_count = bucket_count, .buckets = pool_ref_of(pool, buckets)};
    return table;
}

void hash_table_append(struct pool* pool, struct hash_table* table, pool_ref* link, struct chained* entry) {
    entry->next = 0;
    tx_set(pool, link, pool_ref_of(pool, entry));
    tx_set(pool, &table->entries, table->entries + 1);
}

void hash_table_check(const struct audit* audit, pool_ref head, const struct hash_table_checker* checker) {
    const struct pool* pool = audit->pool;
    const struct hash_table* table = audit_claim(audit, head, sizeof *table);
    audit_require(audit, __builtin_popcountll(table->bucket_count) == 1 && table->bucket_count < pool->size, table,
                  "has an impossible number of buckets");
    const pool_ref* buckets = audit_claim(audit, table->buckets, table->bucket_count * sizeof *buckets);
    uint64_t entries = 0;
    for (const pool_ref* bucket = buckets; bucket < buckets + table->bucket_count; ++bucket) {
        for (pool_ref next = *bucket; next; ++entries) {
            const uint64_t hash = checker->claim(checker->context, next);
            const struct chained* entry = pool_at(pool, next);
            audit_require(audit, hash_table_bucket(pool, table, hash) == bucket, entry, "is in the wrong bucket");
            checker->visit(checker->context, entry);
            next = entry->next;
        }
    }
    audit_require(audit, entries == table->entries, table, "miscounts its entries");
}
