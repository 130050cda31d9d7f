/* Maps from 64-bit keys to values of one size, each value an object of its own. The caller commits the changes. */
#pragma once

#include "firmware/apps/pmem/library/audit.h"

/* The B-tree and the red-black tree cannot remove keys. */
extern const struct map_index bst_index, btree_index, ctree_index, hashmap_index, rbtree_index;

/* A volatile handle. */
struct map {
    const struct map_index* index;
    struct pool* pool;
    pool_ref head;
    size_t value_size;
};

typedef void map_visitor(void* context, uint64_t key, const void* value);

/* Returns the head of an empty map. A hashmap sizes its table, for good, by `expected_keys`. */
pool_ref map_create(const struct map_index* index, struct pool* pool, uint64_t expected_keys);
/* Copies the value out, if the key has one. */
bool map_get(const struct map* map, uint64_t key, void* value);
void map_put(const struct map* map, uint64_t key, const void* value);
void map_remove(const struct map* map, uint64_t key);
/* Checks the invariants, claims all objects, and visits each entry. */
void map_check(const struct map* map, const struct audit* audit, map_visitor* visit, void* context);
