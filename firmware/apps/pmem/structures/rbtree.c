/* A red-black tree. Nodes do not know their parents, which spares a rotation three logged changes. */
#include "firmware/apps/pmem/library/transaction.h"
#include "firmware/apps/pmem/structures/binary_tree.h"

static struct binary_node* node_at(const struct pool* pool, pool_ref node) {
    return pool_at(pool, node);
}

static bool is_red(const struct pool* pool, pool_ref node) {
    return node && node_at(pool, node)->red;
}

static void paint(struct pool* pool, pool_ref node, bool red) {
    tx_set(pool, &node_at(pool, node)->red, red);
}

/* The child on `side` of the node at `link` takes its place. */
static void rotate(struct pool* pool, pool_ref* link, bool side) {
    struct binary_node* sinking = node_at(pool, *link);
    struct binary_node* rising = node_at(pool, sinking->children[side]);
    tx_add(pool, sinking, sizeof *sinking);
    tx_add(pool, rising, sizeof *rising);
    sinking->children[side] = rising->children[!side];
    rising->children[!side] = *link;
    tx_set(pool, link, pool_ref_of(pool, rising));
}

/* `path` has the links from the root to a red node at `depth`, whose parent may be red too. */
static void rebalance(struct pool* pool, pool_ref* const* path, unsigned depth) {
    for (; depth >= 2 && is_red(pool, *path[depth - 1]); depth -= 2) {
        pool_ref *to_parent = path[depth - 1], *to_grandparent = path[depth - 2];
        const pool_ref grandparent = *to_grandparent;
        const pool_ref* generation = node_at(pool, grandparent)->children;
        const bool side = to_parent == &generation[1];
        if (!is_red(pool, generation[!side])) {
            if (path[depth] != &node_at(pool, *to_parent)->children[side])
                rotate(pool, to_parent, !side);
            rotate(pool, to_grandparent, side);
            paint(pool, *to_grandparent, false);
            paint(pool, grandparent, true);
            return;
        }
        paint(pool, generation[0], false);
        paint(pool, generation[1], false);
        if (depth > 2) /* the root stays black */
            paint(pool, grandparent, true);
    }
}

static pool_ref* place(struct pool* pool, void* head, uint64_t key) {
    pool_ref* path[BINARY_MOST_DEPTH];
    unsigned depth = 0;
    for (path[0] = head; *path[depth]; ++depth) {
        struct binary_node* node = node_at(pool, *path[depth]);
        if (node->key == key)
            return &node->value;
        path[depth + 1] = &node->children[key > node->key];
    }
    struct binary_node* node = binary_attach(pool, path[depth], key, depth > 0);
    rebalance(pool, path, depth);
    return &node->value;
}

/* Returns the number of black nodes on each way down. */
static unsigned check_colours(const struct audit* audit, pool_ref top, bool may_be_red) {
    if (!top)
        return 0;
    const struct binary_node* node = node_at(audit->pool, top);
    audit_require(audit, may_be_red || !node->red, node, "is red, and the root or a red node's child");
    const unsigned left = check_colours(audit, node->children[0], !node->red);
    const unsigned right = check_colours(audit, node->children[1], !node->red);
    audit_require(audit, left == right, node, "has more black nodes on one side");
    return left + !node->red;
}

static void check(const struct map_walk* walk, pool_ref head) {
    check_colours(walk->audit, binary_check(walk, head), false);
}

const struct map_index rbtree_index = {.create = tree_create, .find = binary_find, .place = place, .check = check};
