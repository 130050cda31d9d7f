/* What the plain and the red-black search trees share. */
#pragma once

#include "firmware/apps/pmem/structures/map_index.h"

/* Deeper than a red-black tree gets, or a plain one with random keys, and within a small stack's reach. */
enum { BINARY_MOST_DEPTH = 96 };

struct binary_node {
    uint64_t key;
    pool_ref value;
    pool_ref children[2]; /* smaller keys, larger keys */
    uint64_t red;
};

/* The link that leads to the key's node, or the empty one where that belongs. */
pool_ref* binary_descend(const struct pool* pool, const pool_ref* root, uint64_t key);
pool_ref binary_find(const struct pool* pool, const void* head, uint64_t key);
/* Puts a new node, with no value, on an empty link. */
struct binary_node* binary_attach(struct pool* pool, pool_ref* link, uint64_t key, bool red);
/* Checks the order of the keys. Returns the root. */
pool_ref binary_check(const struct map_walk* walk, pool_ref head);
