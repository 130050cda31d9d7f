#include "firmware/apps/pmem/structures/binary_tree.h"

#include "firmware/apps/pmem/library/transaction.h"

pool_ref* binary_descend(const struct pool* pool, const pool_ref* root, uint64_t key) {
    const pool_ref* link = root;
    while (*link) {
        const struct binary_node* node = pool_at(pool, *link);
        if (node->key == key)
            break;
        link = &node->children[key > node->key];
    }
    return (pool_ref*)link;
}

pool_ref binary_find(const struct pool* pool, const void* head, uint64_t key) {
    const pool_ref found = *binary_descend(pool, head, key);
    return found ? ((const struct binary_node*)pool_at(pool, found))->value : 0;
}

struct binary_node* binary_attach(struct pool* pool, pool_ref* link, uint64_t key, bool red) {
    struct binary_node* node = tx_allocate(pool, sizeof *node);
    *node = (struct binary_node){.key = key, .red = red};
    tx_set(pool, link, pool_ref_of(pool, node));
    return node;
}

static void check_subtree(const struct map_walk* walk, pool_ref top, struct key_bounds bounds, unsigned depth) {
    if (!top)
        return;
    const struct binary_node* node = audit_claim(walk->audit, top, sizeof *node);
    audit_require(walk->audit, depth < BINARY_MOST_DEPTH, node, "lies too deep to check");
    audit_require(walk->audit, is_within(bounds, node->key), node, "has a key out of order");
    map_walk_entry(walk, node->key, node->value);
    check_subtree(walk, node->children[0], (struct key_bounds){bounds.low, &node->key}, depth + 1);
    check_subtree(walk, node->children[1], (struct key_bounds){&node->key, bounds.high}, depth + 1);
}

pool_ref binary_check(const struct map_walk* walk, pool_ref head) {
    const pool_ref* root = audit_claim(walk->audit, head, sizeof *root);
    check_subtree(walk, *root, (struct key_bounds){NULL, NULL}, 0);
    return *root;
}
