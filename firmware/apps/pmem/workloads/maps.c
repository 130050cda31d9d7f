/* BST, CTREE and HMAP search, insert and delete, equally often, among twice as many keys as there were items, so the
 * map stays about as large as it began. BTREE and RBTREE look up and insert, equally often, and grow. */
#include "firmware/apps/pmem/structures/map.h"
#include "firmware/apps/pmem/workloads/scratch.h"
#include "firmware/apps/pmem/workloads/workload.h"

enum action { SEARCH, INSERT, DELETE };

struct operation {
    enum action action;
    uint32_t key_number;
};

static uint64_t key_of(const struct job* job, uint32_t number) {
    return hash_word(hash_word(job->seed) + number);
}

static uint32_t steady_keys(const struct job* job) {
    return 2 * job->items;
}

static struct operation steady_operation(const struct job* job, uint32_t step) {
    if (step < job->items)
        return (struct operation){INSERT, step};
    return (struct operation){random_below(job, step, 0, 3), random_below(job, step, 1, steady_keys(job))};
}

/* Each step has a key of its own. A lookup is for an earlier step's, and misses if that step inserted nothing. */
static struct operation growing_operation(const struct job* job, uint32_t step) {
    if (step < job->items || random_below(job, step, 0, 2) == 0)
        return (struct operation){INSERT, step};
    return (struct operation){SEARCH, random_below(job, step, 1, step)};
}

static struct map map_of(const struct job* job) {
    return (struct map){job->variant, job->pool, job->structure, sizeof(struct value)};
}

static pool_ref create(const struct job* job) {
    return map_create(job->variant, job->pool, job->items);
}

static void perform(const struct job* job, uint32_t step, struct operation operation) {
    const struct map map = map_of(job);
    const uint64_t key = key_of(job, operation.key_number);
    struct value value;
    switch (operation.action) {
    case SEARCH:
        map_get(&map, key, &value);
        break;
    case INSERT:
        value_fill(&value, step);
        map_put(&map, key, &value);
        break;
    case DELETE:
        map_remove(&map, key);
        break;
    }
}

static void steady_step(const struct job* job, uint32_t step) {
    perform(job, step, steady_operation(job, step));
}

static void growing_step(const struct job* job, uint32_t step) {
    perform(job, step, growing_operation(job, step));
}

static void survey(const struct job* job, const struct audit* audit, struct contents* found) {
    const struct map map = map_of(job);
    map_check(&map, audit, contents_add_value, found);
}

static void steady_replay(const struct job* job, uint32_t steps, struct contents* expected) {
    /* For each key, one more than the step that stored its value, or zero. */
    uint32_t* stored = scratch_take(job->pool, steady_keys(job) * sizeof *stored);
    for (uint32_t step = 0; step < steps; ++step) {
        const struct operation operation = steady_operation(job, step);
        if (operation.action != SEARCH)
            stored[operation.key_number] = operation.action == INSERT ? step + 1 : 0;
    }
    for (uint32_t number = 0; number < steady_keys(job); ++number)
        if (stored[number])
            contents_add_stamp(expected, key_of(job, number), stored[number] - 1);
}

static void growing_replay(const struct job* job, uint32_t steps, struct contents* expected) {
    for (uint32_t step = 0; step < steps; ++step)
        if (growing_operation(job, step).action == INSERT)
            contents_add_stamp(expected, key_of(job, step), step);
}

static const struct driver steady = {create, steady_step, survey, steady_replay};
static const struct driver growing = {create, growing_step, survey, growing_replay};

const struct workload bst_workload = {"bst", &steady, &bst_index};
const struct workload ctree_workload = {"ctree", &steady, &ctree_index};
const struct workload hmap_workload = {"hmap", &steady, &hashmap_index};
const struct workload btree_workload = {"btree", &growing, &btree_index};
const struct workload rbtree_workload = {"rbtree", &growing, &rbtree_index};
