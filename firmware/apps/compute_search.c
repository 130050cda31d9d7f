/* A compute program of pointers and calls: it keeps one changing set of keys in both a chained hash table and an AVL
 * tree, and checks that they agree. */
#include "firmware/apps/common/compute.h"

#include <stddef.h>

enum { OPERATIONS = 3000000, KEYS = 32768, BUCKET_BITS = 12, OPERATIONS_PER_WALK = 50000 };

struct node {
    struct node* children[2]; /* the lesser keys, then the greater */
    struct node* next;        /* in its bucket, or among the free */
    uint64_t key, value;
    int32_t height;
};

static struct node pool[KEYS];
static struct node *free_nodes, *root, *buckets[1 << BUCKET_BITS];

/* Where the table points to the key's node, or would. */
static struct node** table_place(uint64_t key) {
    struct node** place = &buckets[key * 0x9e3779b97f4a7c15 >> (64 - BUCKET_BITS)];
    while (*place && (*place)->key != key)
        place = &(*place)->next;
    return place;
}

static int32_t height_of(const struct node* node) {
    return node ? node->height : 0;
}

static void measure(struct node* node) {
    const int32_t lesser = height_of(node->children[0]), greater = height_of(node->children[1]);
    node->height = 1 + (lesser > greater ? lesser : greater);
}

/* Raises the child on one side, and returns it. */
static struct node* rotate(struct node* node, bool side) {
    struct node* child = node->children[side];
    node->children[side] = child->children[!side];
    child->children[!side] = node;
    measure(node);
    measure(child);
    return child;
}

static struct node* balance(struct node* node) {
    const int32_t lean = height_of(node->children[1]) - height_of(node->children[0]);
    if (lean >= -1 && lean <= 1) {
        measure(node);
        return node;
    }
    const bool side = lean > 0;
    struct node* child = node->children[side];
    if (height_of(child->children[!side]) > height_of(child->children[side]))
        node->children[side] = rotate(child, !side);
    return rotate(node, side);
}

/* These three return the subtree's new root. */
static struct node* tree_insert(struct node* tree, struct node* node) {
    if (!tree)
        return node;
    const bool side = node->key > tree->key;
    tree->children[side] = tree_insert(tree->children[side], node);
    return balance(tree);
}

static struct node* tree_take_least(struct node* tree, struct node** least) {
    if (!tree->children[0]) {
        *least = tree;
        return tree->children[1];
    }
    tree->children[0] = tree_take_least(tree->children[0], least);
    return balance(tree);
}

static struct node* tree_remove(struct node* tree, uint64_t key) {
    if (key != tree->key) {
        const bool side = key > tree->key;
        tree->children[side] = tree_remove(tree->children[side], key);
        return balance(tree);
    }
    if (!tree->children[1])
        return tree->children[0];
    struct node* successor;
    struct node* greater = tree_take_least(tree->children[1], &successor);
    successor->children[0] = tree->children[0];
    successor->children[1] = greater;
    return balance(successor);
}

static const struct node* tree_find(uint64_t key) {
    const struct node* node = root;
    while (node && node->key != key)
        node = node->children[key > node->key];
    return node;
}

static uint64_t tree_digest(const struct node* tree, uint64_t digest) {
    for (; tree; tree = tree->children[1])
        digest = digest_with(tree_digest(tree->children[0], digest), tree->value);
    return digest;
}

static void release(struct node* node) {
    node->next = free_nodes;
    free_nodes = node;
}

/* Adds the key if it is absent, and removes it if it is present. */
static void toggle(uint64_t key, uint64_t value) {
    struct node** place = table_place(key);
    struct node* node = *place;
    if (node) {
        *place = node->next;
        root = tree_remove(root, key);
        release(node);
    } else {
        node = *place = free_nodes;
        free_nodes = node->next;
        *node = (struct node){.key = key, .value = value, .height = 1};
        root = tree_insert(root, node);
    }
}

static uint64_t look_up(uint64_t key) {
    const struct node* node = tree_find(key);
    expect(node == *table_place(key), "the tree and the table agree");
    return node ? node->value : 0;
}

uint64_t compute(void) {
    uint64_t digest = 0;
    for (size_t index = 0; index < KEYS; ++index)
        release(&pool[index]);
    for (uint32_t operation = 0; operation < OPERATIONS; ++operation) {
        const uint64_t draw = next_random();
        const uint64_t key = (draw >> 8) % KEYS;
        if (draw % 2 == 0)
            toggle(key, draw);
        else
            digest = digest_with(digest, look_up(key));
        if (operation % OPERATIONS_PER_WALK == 0)
            digest = tree_digest(root, digest);
    }
    return digest;
}
