#include "firmware/apps/pmem/commands.h"

#include "firmware/apps/pmem/library/transaction.h"
#include "firmware/apps/pmem/workloads/scratch.h"

#include <stdio.h>

struct root {
    uint64_t seed;
    uint64_t items;
    uint64_t operations; /* committed so far */
    pool_ref structure;
};

static struct job job_of(const struct workload* workload, struct pool* pool, const struct root* root) {
    if (root->items == 0 || root->items > MOST_ITEMS || root->operations > MOST_OPERATIONS)
        pool_fail(pool, "the pool claims %lu items and %lu operations", root->items, root->operations);
    return (struct job){workload->variant, pool, root->structure, root->seed, root->items};
}

void command_create(struct pool* pool, const void* context) {
    const struct command* command = context;
    const struct driver* driver = command->workload->driver;
    struct root* root = pool_create(pool, command->workload->name, sizeof *root);
    *root = (struct root){.seed = command->seed, .items = command->count};
    struct job job = job_of(command->workload, pool, root);
    root->structure = job.structure = driver->create(&job);
    for (uint32_t step = 0; step < job.items; ++step)
        driver->step(&job, step);
    pool_publish(pool);
}

void command_run(struct pool* pool, const void* context) {
    const struct command* command = context;
    struct root* root = pool_open(pool, command->workload->name);
    const struct job job = job_of(command->workload, pool, root);
    const uint64_t end = root->operations + command->count;
    if (end > MOST_OPERATIONS)
        pool_fail(pool, "a pool takes %u operations, not %lu; create it again", MOST_OPERATIONS, end);
    for (uint64_t operation = root->operations; operation < end; ++operation) {
        command->workload->driver->step(&job, job.items + operation);
        /* An operation that changes nothing writes nothing. The next commit counts it, and a run ends with one. */
        if (tx_in_progress(pool) || operation + 1 == end) {
            tx_set(pool, &root->operations, operation + 1);
            tx_commit(pool);
        }
    }
}

void command_check(struct pool* pool, const void* context) {
    const struct workload* workload = ((const struct command*)context)->workload;
    const struct root* root = pool_open(pool, workload->name);
    const struct job job = job_of(workload, pool, root);

    struct contents found = {0}, expected = {0};
    const struct audit audit = audit_begin(pool, scratch_take(pool, audit_scratch_size(pool)));
    workload->driver->survey(&job, &audit, &found);
    audit_end(&audit);

    workload->driver->replay(&job, job.items + root->operations, &expected);
    if (found.entries != expected.entries)
        pool_fail(pool, "there are %lu entries, but %lu operations leave %lu", found.entries, root->operations,
                  expected.entries);
    if (found.digest != expected.digest)
        pool_fail(pool, "the entries are not those that %lu operations leave", root->operations);
    printf("%lu\n", root->operations);
}
