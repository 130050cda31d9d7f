/* Each request is served by a task, with a stack of its own, on the hart that submitted it. One lock guards all that
 * the tasks share. A task holds it throughout, except while it waits or computes, so most code needs no care. */
#pragma once

#include "firmware/abi/mailbox.h"
#include "firmware/runtime/list.h"

struct job {
    struct request* request;
    void (*done)(struct request*);
};

/* With interrupts masked, and without the lock. Jobs start in order, as tasks become free. */
void task_post(struct job job);
/* Runs one of this hart's tasks until it waits, or else starts `serve` on a job. False if there was nothing to do. */
bool task_step(void (*serve)(struct job));
/* These need no lock: whether a step would do anything, and whether all jobs on all harts have ended. */
bool task_is_due(void);
bool tasks_are_idle(void);

void task_lock(void);
void task_unlock(void);

/* For a task. All that wait are woken together, and look again at what they wait for. */
void task_wait(struct list* waiters);
void task_wake(struct list* waiters);
/* Lets this hart's other tasks go first. */
void task_yield(void);
