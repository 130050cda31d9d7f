/* Cooperative tasks. A task runs until it waits, so what it does between two waits is atomic on its core. */
#pragma once

#include "firmware/runtime/list.h"
#include "firmware/ssd/kernel/core.h"
#include "firmware/ssd/kernel/require.h"

#include <stdint.h>
#include <string.h>

/* First come, first served. All zeros has nothing to give. */
struct semaphore {
    uint32_t available;
    struct waiters waiters;
};

/* All zeros is unlocked. */
struct mutex {
    bool locked;
    struct waiters waiters;
};

/* Tasks that someone waits to end. All zeros is an empty group. */
struct group {
    uint32_t running;
    uint32_t awaited; /* no waiter can go on while more than this many are running */
    struct waiters waiters;
};

/* Returns room for the new task's argument, to be filled before the caller next waits. `group` may be NULL; a task that
 * has one starts with its parent's owner. */
enum { TASK_ARGUMENT_SIZE = 64 };
__attribute__((assume_aligned(8))) void* task_create(struct group* group, void (*body)(void* argument));

/* Creates a task with a copy of an argument. */
static inline void task_spawn(struct group* group, void (*body)(void* argument), const void* argument, size_t size) {
    REQUIRE(size <= TASK_ARGUMENT_SIZE);
    void* copy = task_create(group, body);
    if (size > 0)
        memcpy(copy, argument, size);
}

/* Whom the running task works for, so that a trace can tell whose its jobs are: a command's slot plus one, or none. */
enum { NO_OWNER };
void task_set_owner(uint32_t owner);
uint64_t task_owner(void);

/* Panics if the running task's stack has overflowed. It looks harder than the checks at each wait and at a task's end.
 */
void task_check_stack(void);

/* A page of DRAM that belongs to the running task, for staging data. */
void* task_page(void);
/* A second one, for data that must outlast a call which uses the first. */
void* task_spare_page(void);

/* Goes on on another core, which counts as a wait. Returns the one that it has left. A task must end where it began. */
void task_depart(uint32_t core);
static inline uint32_t task_move(uint32_t core) {
    const uint32_t here = this_core()->index;
    if (core != here)
        task_depart(core);
    return here;
}

/* Runs tasks for good, and calls `await_event` whenever none is ready. */
_Noreturn void tasks_run(void);
/* For the firmware to define: sleeps until something has happened, and wakes or creates the tasks that it concerns. */
void await_event(void);

/* For a wait that needs no queue: the running task stops until it is given to `task_wake`. */
struct task* task_self(void);
void task_block(void);
void task_wake(struct task* task);

void wait_on(struct waiters* waiters);
void wake_all(struct waiters* waiters);

void sleep_until(uint64_t time);
void sleep_briefly(void);
/* For the timer's interrupt. */
void wake_sleepers(void);

void semaphore_take(struct semaphore* semaphore, uint32_t count);
void semaphore_give(struct semaphore* semaphore, uint32_t count);

void mutex_lock(struct mutex* mutex);
void mutex_unlock(struct mutex* mutex);

/* Waits until at most `running` of the group's tasks are left. */
void group_wait(struct group* group, uint32_t running);
