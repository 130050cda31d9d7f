/* What a structure provides to serve as a map: it leads from a key to the reference to its value. */
#pragma once

#include "firmware/apps/pmem/structures/map.h"

struct map_walk {
    const struct map* map;
    const struct audit* audit;
    map_visitor* visit;
    void* context;
};

struct map_index {
    void* (*create)(struct pool* pool, uint64_t expected_keys);
    pool_ref (*find)(const struct pool* pool, const void* head, uint64_t key);
    /* Where the key's reference is kept. If the key is new, that is zero, and the caller must set it. */
    pool_ref* (*place)(struct pool* pool, void* head, uint64_t key);
    /* Returns the reference that the key had, if any. */
    pool_ref (*remove)(struct pool* pool, void* head, uint64_t key);
    /* Calls map_walk_entry for each entry, after checking the way that leads to it. */
    void (*check)(const struct map_walk* walk, pool_ref head);
};

void map_walk_entry(const struct map_walk* walk, uint64_t key, pool_ref value);

/* For trees whose head is just the reference to their root. */
void* tree_create(struct pool* pool, uint64_t expected_keys);

/* The keys that a subtree may hold lie strictly between these. NULL is no bound. */
struct key_bounds {
    const uint64_t* low;
    const uint64_t* high;
};

static inline bool is_within(struct key_bounds bounds, uint64_t key) {
    return (!bounds.low || *bounds.low < key) && (!bounds.high || key < *bounds.high);
}
