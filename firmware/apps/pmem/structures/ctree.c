/* A crit-bit tree: a fork tests the highest bit in which the keys below it differ. Entries lie inside the forks. */
#include "firmware/apps/pmem/library/transaction.h"
#include "firmware/apps/pmem/structures/map_index.h"

/* Marks a reference to a fork. Objects are aligned, so the bit is spare. */
enum { FORK = 1 };

/* A fork, or a key and its value. The head is one too, with no target while the tree is empty. */
struct branch {
    uint64_t key;
    pool_ref target;
};

struct fork {
    uint64_t bit;
    struct branch branches[2];
};

static struct fork* fork_of(const struct pool* pool, const struct branch* branch) {
    return branch->target & FORK ? pool_at(pool, branch->target - FORK) : NULL;
}

static bool side_of(const struct fork* fork, uint64_t key) {
    return key >> fork->bit & 1;
}

static unsigned critical_bit(uint64_t key, uint64_t other) {
    return 63 - __builtin_clzll(key ^ other);
}

/* Follows a key through the forks that test `lowest_bit` or a higher one. */
static struct branch* descend(const struct pool* pool, const struct branch* branch, uint64_t key, unsigned lowest_bit) {
    for (const struct fork* fork; (fork = fork_of(pool, branch)) && fork->bit >= lowest_bit;)
        branch = &fork->branches[side_of(fork, key)];
    return (struct branch*)branch;
}

static void set_branch(struct pool* pool, struct branch* branch, struct branch value) {
    tx_add(pool, branch, sizeof *branch);
    *branch = value;
}

static void* create(struct pool* pool, uint64_t expected_keys) {
    (void)expected_keys;
    struct branch* head = tx_allocate(pool, sizeof *head);
    *head = (struct branch){0};
    return head;
}

static pool_ref find(const struct pool* pool, const void* head, uint64_t key) {
    const struct branch* nearest = descend(pool, head, key, 0);
    return nearest->key == key ? nearest->target : 0;
}

static pool_ref* place(struct pool* pool, void* head, uint64_t key) {
    struct branch* nearest = descend(pool, head, key, 0);
    if (!nearest->target)
        set_branch(pool, nearest, (struct branch){.key = key});
    if (nearest->key == key)
        return &nearest->target;

    struct fork* fork = tx_allocate(pool, sizeof *fork);
    fork->bit = critical_bit(key, nearest->key);
    struct branch* displaced = descend(pool, head, key, fork->bit);
    const bool side = side_of(fork, key);
    fork->branches[side] = (struct branch){.key = key};
    fork->branches[!side] = *displaced;
    tx_set(pool, &displaced->target, pool_ref_of(pool, fork) + FORK);
    return &fork->branches[side].target;
}

static pool_ref remove_key(struct pool* pool, void* head, uint64_t key) {
    struct branch *entry = head, *above = NULL;
    for (struct fork* fork; (fork = fork_of(pool, entry)); entry = &fork->branches[side_of(fork, key)])
        above = entry;
    const pool_ref value = entry->target;
    if (!value || entry->key != key)
        return 0;
    if (above) {
        const struct fork* fork = fork_of(pool, above);
        set_branch(pool, above, fork->branches[!side_of(fork, key)]);
        tx_free(pool, fork, sizeof *fork);
    } else {
        tx_set(pool, &entry->target, 0);
    }
    return value;
}

/* The forks above have tested the bits in `tested`, and `taken` has those that were set. Returns a key from below. */
static uint64_t check_branch(const struct map_walk* walk, const struct branch* branch, uint64_t tested,
                             uint64_t taken) {
    const struct audit* audit = walk->audit;
    if (!(branch->target & FORK)) {
        audit_require(audit, (branch->key & tested) == taken, branch, "has a key on the wrong side of a fork");
        map_walk_entry(walk, branch->key, branch->target);
        return branch->key;
    }
    const struct fork* fork = audit_claim(audit, branch->target - FORK, sizeof *fork);
    audit_require(audit, fork->bit < (tested ? (unsigned)__builtin_ctzll(tested) : 64), fork,
                  "tests a bit out of order");
    const uint64_t mask = (uint64_t)1 << fork->bit;
    const uint64_t low = check_branch(walk, &fork->branches[0], tested | mask, taken);
    const uint64_t high = check_branch(walk, &fork->branches[1], tested | mask, taken | mask);
    audit_require(audit, critical_bit(low, high) == fork->bit, fork, "has keys that differ in a higher bit");
    return low;
}

static void check(const struct map_walk* walk, pool_ref head) {
    const struct branch* root = audit_claim(walk->audit, head, sizeof *root);
    if (root->target)
        check_branch(walk, root, 0, 0);
}

const struct map_index ctree_index = {
    .create = create, .find = find, .place = place, .remove = remove_key, .check = check};
