/* What each workload's program can do with its pool. All are bodies for pool_try, and take a struct command. */
#pragma once

#include "firmware/apps/pmem/workloads/workload.h"

/* A check must hold its model of the items, and a bit for each line of the pool, in a program's RAM. */
#define MOST_ITEMS (1U << 20)
#define MOST_POOL_SIZE (2UL << 30)
/* Steps are numbered in 32 bits. */
#define MOST_OPERATIONS 4000000000U

struct command {
    const struct workload* workload;
    uint64_t count; /* of items or of operations */
    uint64_t seed;
};

void command_create(struct pool* pool, const void* context);
void command_run(struct pool* pool, const void* context);
void command_check(struct pool* pool, const void* context);
