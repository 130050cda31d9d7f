/* A binary search tree that is never rebalanced. */
#include "firmware/apps/pmem/library/transaction.h"
#include "firmware/apps/pmem/structures/binary_tree.h"

static pool_ref* place(struct pool* pool, void* head, uint64_t key) {
    pool_ref* link = binary_descend(pool, head, key);
    struct binary_node* node = *link ? pool_at(pool, *link) : binary_attach(pool, link, key, false);
    return &node->value;
}

static pool_ref remove_key(struct pool* pool, void* head, uint64_t key) {
    pool_ref* link = binary_descend(pool, head, key);
    if (!*link)
        return 0;
    struct binary_node* node = pool_at(pool, *link);
    const pool_ref value = node->value;
    if (node->children[0] && node->children[1]) {
        /* The next larger entry moves up, and its node goes instead. */
        struct binary_node* heir = node;
        for (link = &heir->children[1]; (node = pool_at(pool, *link))->children[0];)
            link = &node->children[0];
        tx_add(pool, heir, sizeof *heir);
        heir->key = node->key;
        heir->value = node->value;
    }
    tx_set(pool, link, node->children[0] ? node->children[0] : node->children[1]);
    tx_free(pool, node, sizeof *node);
    return value;
}

static void check(const struct map_walk* walk, pool_ref head) {
    binary_check(walk, head);
}

const struct map_index bst_index = {
    .create = tree_create, .find = binary_find, .place = place, .remove = remove_key, .check = check};
