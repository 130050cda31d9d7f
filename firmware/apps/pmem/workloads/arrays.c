/* ARRSWP, RANDRW and SEQRW, on a plain array of values. */
#include "firmware/apps/pmem/library/transaction.h"
#include "firmware/apps/pmem/workloads/scratch.h"
#include "firmware/apps/pmem/workloads/workload.h"

struct pattern {
    bool sequential;
    bool swaps;
};

static uint32_t target_of(const struct job* job, uint32_t step) {
    const struct pattern* pattern = job->variant;
    return pattern->sequential ? step % job->items : random_below(job, step, 0, job->items);
}

static uint32_t partner_of(const struct job* job, uint32_t step) {
    return random_below(job, step, 1, job->items);
}

/* An update reads what it replaces, so one that is lost or repeated shows for good. */
static uint32_t updated(uint32_t stamp, uint32_t step) {
    return 3 * stamp + step;
}

static pool_ref create(const struct job* job) {
    return pool_ref_of(job->pool, tx_allocate(job->pool, job->items * sizeof(struct value)));
}

static void take_step(const struct job* job, uint32_t step) {
    const struct pattern* pattern = job->variant;
    struct value* array = pool_at(job->pool, job->structure);
    if (step < job->items) {
        value_fill(&array[step], step);
        return;
    }
    struct value* target = &array[target_of(job, step)];
    tx_add(job->pool, target, sizeof *target);
    if (pattern->swaps) {
        struct value* partner = &array[partner_of(job, step)];
        tx_add(job->pool, partner, sizeof *partner);
        const struct value held = *target;
        *target = *partner;
        *partner = held;
    } else {
        value_fill(target, updated(target->words[0], step));
    }
}

static void survey(const struct job* job, const struct audit* audit, struct contents* found) {
    const struct value* array = audit_claim(audit, job->structure, job->items * sizeof *array);
    for (uint32_t index = 0; index < job->items; ++index)
        contents_add_value(found, index, &array[index]);
}

static void replay(const struct job* job, uint32_t steps, struct contents* expected) {
    const struct pattern* pattern = job->variant;
    uint32_t* stamps = scratch_take(job->pool, job->items * sizeof *stamps);
    for (uint32_t step = 0; step < job->items; ++step)
        stamps[step] = step;
    for (uint32_t step = job->items; step < steps; ++step) {
        const uint32_t target = target_of(job, step), partner = partner_of(job, step), held = stamps[target];
        stamps[target] = pattern->swaps ? stamps[partner] : updated(held, step);
        if (pattern->swaps)
            stamps[partner] = held;
    }
    for (uint32_t index = 0; index < job->items; ++index)
        contents_add_stamp(expected, index, stamps[index]);
}

static const struct driver driver = {create, take_step, survey, replay};

const struct workload arrswp_workload = {"arrswp", &driver, &(const struct pattern){.swaps = true}};
const struct workload randrw_workload = {"randrw", &driver, &(const struct pattern){.sequential = false}};
const struct workload seqrw_workload = {"seqrw", &driver, &(const struct pattern){.sequential = true}};
