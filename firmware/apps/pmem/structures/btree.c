/* A B-tree that splits full nodes on the way down, so an insertion never has to climb back. */
#include "firmware/apps/pmem/library/transaction.h"
#include "firmware/apps/pmem/structures/map_index.h"

/* With this order, a node's count and keys fill one cache line. */
enum { ORDER = 8, MOST_KEYS = ORDER - 1, FEWEST_KEYS = MOST_KEYS / 2, MOST_DEPTH = 32 };

struct node {
    uint64_t count;
    uint64_t keys[MOST_KEYS];
    pool_ref values[MOST_KEYS];
    pool_ref children[ORDER]; /* zeros in a leaf */
};

/* The number of the node's keys that are below `key`. */
static unsigned position_of(const struct node* node, uint64_t key) {
    unsigned position = 0;
    while (position < node->count && node->keys[position] < key)
        ++position;
    return position;
}

static bool holds(const struct node* node, unsigned position, uint64_t key) {
    return position < node->count && node->keys[position] == key;
}

static pool_ref find(const struct pool* pool, const void* head, uint64_t key) {
    for (pool_ref next = *(const pool_ref*)head; next;) {
        const struct node* node = pool_at(pool, next);
        const unsigned position = position_of(node, key);
        if (holds(node, position, key))
            return node->values[position];
        next = node->children[position];
    }
    return 0;
}

static struct node* new_node(struct pool* pool, pool_ref first_child) {
    struct node* node = tx_allocate(pool, sizeof *node);
    node->count = 0;
    node->children[0] = first_child;
    return node;
}

/* `child` has the keys just above `key`. */
static void insert(struct pool* pool, struct node* node, unsigned position, uint64_t key, pool_ref value,
                   pool_ref child) {
    tx_add(pool, node, sizeof *node);
    for (unsigned index = node->count++; index > position; --index) {
        node->keys[index] = node->keys[index - 1];
        node->values[index] = node->values[index - 1];
        node->children[index + 1] = node->children[index];
    }
    node->keys[position] = key;
    node->values[position] = value;
    node->children[position + 1] = child;
}

/* The middle entry of a full child goes to the parent, and those above it to a new node. */
static void split_child(struct pool* pool, struct node* parent, unsigned position) {
    struct node* lower = pool_at(pool, parent->children[position]);
    struct node* upper = new_node(pool, lower->children[FEWEST_KEYS + 1]);
    for (unsigned index = FEWEST_KEYS + 1; index < MOST_KEYS; ++index)
        insert(pool, upper, upper->count, lower->keys[index], lower->values[index], lower->children[index + 1]);
    insert(pool, parent, position, lower->keys[FEWEST_KEYS], lower->values[FEWEST_KEYS], pool_ref_of(pool, upper));
    tx_set(pool, &lower->count, FEWEST_KEYS);
}

static bool is_full(const struct pool* pool, pool_ref node) {
    return ((const struct node*)pool_at(pool, node))->count == MOST_KEYS;
}

static pool_ref* place(struct pool* pool, void* head, uint64_t key) {
    pool_ref* root = head;
    if (!*root || is_full(pool, *root)) {
        struct node* above = new_node(pool, *root);
        if (*root)
            split_child(pool, above, 0);
        tx_set(pool, root, pool_ref_of(pool, above));
    }
    for (struct node* node = pool_at(pool, *root);;) {
        const unsigned position = position_of(node, key);
        if (holds(node, position, key))
            return &node->values[position];
        const pool_ref child = node->children[position];
        if (!child)
            insert(pool, node, position, key, 0, 0);
        else if (is_full(pool, child))
            split_child(pool, node, position);
        else
            node = pool_at(pool, child);
    }
}

/* Returns the subtree's height. */
static unsigned check_subtree(const struct map_walk* walk, pool_ref top, struct key_bounds bounds, unsigned depth) {
    if (!top)
        return 0;
    const struct audit* audit = walk->audit;
    const struct node* node = audit_claim(audit, top, sizeof *node);
    audit_require(audit, depth < MOST_DEPTH, node, "lies too deep");
    audit_require(audit, node->count >= (depth > 0 ? FEWEST_KEYS : 1) && node->count <= MOST_KEYS, node,
                  "has too few keys or too many");
    unsigned height = 0;
    for (unsigned index = 0; index <= node->count; ++index) {
        const uint64_t* key = index < node->count ? &node->keys[index] : NULL;
        if (key) {
            audit_require(audit, is_within(bounds, *key), node, "has a key out of order");
            map_walk_entry(walk, *key, node->values[index]);
        }
        const struct key_bounds below = {bounds.low, key ? key : bounds.high};
        const unsigned child_height = check_subtree(walk, node->children[index], below, depth + 1);
        audit_require(audit, index == 0 || child_height == height, node, "has subtrees of different heights");
        height = child_height;
        bounds.low = key;
    }
    return height + 1;
}

static void check(const struct map_walk* walk, pool_ref head) {
    const pool_ref* root = audit_claim(walk->audit, head, sizeof *root);
    check_subtree(walk, *root, (struct key_bounds){NULL, NULL}, 0);
}

const struct map_index btree_index = {.create = tree_create, .find = find, .place = place, .check = check};
