#include "firmware/apps/pmem/structures/map.h"

#include "firmware/apps/pmem/library/transaction.h"
#include "firmware/apps/pmem/structures/map_index.h"

#include <string.h>

static pool_ref find(const struct map* map, uint64_t key) {
    return map->index->find(map->pool, pool_at(map->pool, map->head), key);
}

pool_ref map_create(const struct map_index* index, struct pool* pool, uint64_t expected_keys) {
    return pool_ref_of(pool, index->create(pool, expected_keys));
}

bool map_get(const struct map* map, uint64_t key, void* value) {
    const pool_ref found = find(map, key);
    if (found)
        memcpy(value, pool_at(map->pool, found), map->value_size);
    return found != 0;
}

void map_put(const struct map* map, uint64_t key, const void* value) {
    struct pool* pool = map->pool;
    pool_ref* place = map->index->place(pool, pool_at(pool, map->head), key);
    if (*place)
        tx_add(pool, pool_at(pool, *place), map->value_size);
    else
        tx_set(pool, place, pool_ref_of(pool, tx_allocate(pool, map->value_size)));
    memcpy(pool_at(pool, *place), value, map->value_size);
}

void map_remove(const struct map* map, uint64_t key) {
    struct pool* pool = map->pool;
    if (!map->index->remove)
        pool_fail(pool, "this kind of map cannot remove a key");
    const pool_ref value = map->index->remove(pool, pool_at(pool, map->head), key);
    if (value)
        tx_free(pool, pool_at(pool, value), map->value_size);
}

void map_check(const struct map* map, const struct audit* audit, map_visitor* visit, void* context) {
    map->index->check(&(struct map_walk){map, audit, visit, context}, map->head);
}

void map_walk_entry(const struct map_walk* walk, uint64_t key, pool_ref value) {
    const void* bytes = audit_claim(walk->audit, value, walk->map->value_size);
    audit_require(walk->audit, find(walk->map, key) == value, bytes, "is not what a search for its key finds");
    walk->visit(walk->context, key, bytes);
}

void* tree_create(struct pool* pool, uint64_t expected_keys) {
    (void)expected_keys;
    pool_ref* root = tx_allocate(pool, sizeof *root);
    *root = 0;
    return root;
}
