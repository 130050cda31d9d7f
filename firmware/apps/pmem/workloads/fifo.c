/* QUEUE: enqueues and dequeues, equally likely. */
#include "firmware/apps/pmem/structures/queue.h"
#include "firmware/apps/pmem/workloads/workload.h"

static bool enqueues(const struct job* job, uint32_t step) {
    return step < job->items || random_below(job, step, 0, 2) == 0;
}

static struct queue queue_of(const struct job* job) {
    return (struct queue){job->pool, job->structure, sizeof(struct value)};
}

static pool_ref create(const struct job* job) {
    return queue_create(job->pool);
}

static void take_step(const struct job* job, uint32_t step) {
    const struct queue queue = queue_of(job);
    struct value value;
    if (enqueues(job, step)) {
        value_fill(&value, step);
        queue_push(&queue, &value);
    } else {
        queue_pop(&queue, &value);
    }
}

static void survey(const struct job* job, const struct audit* audit, struct contents* found) {
    const struct queue queue = queue_of(job);
    queue_check(&queue, audit, contents_add_value, found);
}

/* A queue holds the last values that were put in, as many as it is long. */
static void replay(const struct job* job, uint32_t steps, struct contents* expected) {
    uint32_t length = 0;
    for (uint32_t step = 0; step < steps; ++step) {
        if (enqueues(job, step))
            ++length;
        else if (length > 0)
            --length;
    }
    for (uint32_t step = steps - 1; length > 0; --step)
        if (enqueues(job, step))
            contents_add_stamp(expected, --length, step);
}

const struct workload queue_workload = {"queue", &(const struct driver){create, take_step, survey, replay}, NULL};
