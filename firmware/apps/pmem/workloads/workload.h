/* A workload is a numbered sequence of steps on one structure. The first `items` steps fill it, and the rest are the
 * operations. What a step does depends on the seed and its number alone, so those two are the generator's state. */
#pragma once

#include "firmware/apps/pmem/library/audit.h"
#include "firmware/apps/pmem/workloads/contents.h"
#include "firmware/runtime/hash.h"

struct job {
    const void* variant; /* the workload's */
    struct pool* pool;
    pool_ref structure;
    uint64_t seed;
    uint32_t items;
};

/* What a family of workloads does. */
struct driver {
    /* Returns the empty structure. */
    pool_ref (*create)(const struct job* job);
    /* Leaves its changes, if any, for the caller to commit. */
    void (*step)(const struct job* job, uint32_t step);
    /* Checks the structure, and adds what it holds to `found`. */
    void (*survey)(const struct job* job, const struct audit* audit, struct contents* found);
    /* Adds what the first `steps` steps must leave to `expected`, without a look at the pool. */
    void (*replay)(const struct job* job, uint32_t steps, struct contents* expected);
};

struct workload {
    const char* name;
    const struct driver* driver;
    const void* variant;
};

/* A step's random numbers: a different one for each `draw`. */
static inline uint32_t random_below(const struct job* job, uint32_t step, uint32_t draw, uint32_t limit) {
    const uint64_t random = hash_word(hash_word(job->seed) ^ ((uint64_t)draw << 32 | step));
    return (random >> 32) * limit >> 32;
}
