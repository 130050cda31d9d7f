/* A hash table with chains, as a map. */
#include "firmware/apps/pmem/library/transaction.h"
#include "firmware/apps/pmem/structures/hash_table.h"
#include "firmware/apps/pmem/structures/map_index.h"
#include "firmware/runtime/hash.h"

struct entry {
    struct chained chain;
    uint64_t key;
    pool_ref value;
};

static struct entry* entry_at(const struct pool* pool, pool_ref entry) {
    return pool_at(pool, entry);
}

/* The link that leads to the key's entry, or the empty one at the end of its chain. */
static pool_ref* link_to(const struct pool* pool, const struct hash_table* table, uint64_t key) {
    pool_ref* link = hash_table_bucket(pool, table, hash_word(key));
    while (*link && entry_at(pool, *link)->key != key)
        link = &entry_at(pool, *link)->chain.next;
    return link;
}

static void* create(struct pool* pool, uint64_t expected_keys) {
    return hash_table_create(pool, expected_keys);
}

static pool_ref find(const struct pool* pool, const void* head, uint64_t key) {
    const pool_ref found = *link_to(pool, head, key);
    return found ? entry_at(pool, found)->value : 0;
}

static pool_ref* place(struct pool* pool, void* head, uint64_t key) {
    pool_ref* link = link_to(pool, head, key);
    if (!*link) {
        struct entry* entry = tx_allocate(pool, sizeof *entry);
        entry->key = key;
        entry->value = 0;
        hash_table_append(pool, head, link, &entry->chain);
    }
    return &entry_at(pool, *link)->value;
}

static pool_ref remove_key(struct pool* pool, void* head, uint64_t key) {
    struct hash_table* table = head;
    pool_ref* link = link_to(pool, table, key);
    if (!*link)
        return 0;
    const struct entry* entry = entry_at(pool, *link);
    const pool_ref value = entry->value;
    tx_set(pool, link, entry->chain.next);
    tx_set(pool, &table->entries, table->entries - 1);
    tx_free(pool, entry, sizeof *entry);
    return value;
}

static uint64_t claim_entry(const void* context, pool_ref object) {
    const struct map_walk* walk = context;
    const struct entry* entry = audit_claim(walk->audit, object, sizeof *entry);
    return hash_word(entry->key);
}

static void visit_entry(const void* context, const void* object) {
    const struct entry* entry = object;
    map_walk_entry(context, entry->key, entry->value);
}

static void check(const struct map_walk* walk, pool_ref head) {
    hash_table_check(walk->audit, head, &(struct hash_table_checker){claim_entry, visit_entry, walk});
}

const struct map_index hashmap_index = {
    .create = create, .find = find, .place = place, .remove = remove_key, .check = check};
