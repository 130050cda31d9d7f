#include "firmware/ssd/kernel/task.h"

#include "firmware/abi/board.h"
#include "firmware/runtime/switch.h"
#include "firmware/ssd/kernel/hardware.h"

#include <string.h>

enum { STACK_WORDS = 480, STACK_GUARD = 0x5afe57ac };

struct task {
    struct link link;
    void* stack_pointer;
    void (*body)(void* argument);
    struct group* group;
    uint64_t owner;
    uint64_t awaited; /* a time, or a count from a semaphore */
    uint64_t argument[TASK_ARGUMENT_SIZE / sizeof(uint64_t)];
    _Alignas(16) uint64_t stack[STACK_WORDS];
    uint8_t page[SSD_PAGE_SIZE];
};

static struct task* current;
static void* scheduler_stack;
static struct list ready, finished, sleeping;

static void suspend(void) {
    switch_stack(&current->stack_pointer, scheduler_stack);
}

static _Noreturn void task_main(void) {
    for (;;) {
        current->body(current->argument);
        REQUIRE(current->stack[0] == STACK_GUARD);
        if (current->group) {
            --current->group->running;
            wake_all(&current->group->waiters);
        }
        list_prepend(&finished, current);
        suspend();
    }
}

void task_spawn(struct group* group, void (*body)(void* argument), const void* argument, size_t size) {
    struct task* task = list_pop(&finished);
    if (!task) {
        task = dram_reserve(sizeof *task);
        task->stack[0] = STACK_GUARD;
        uint64_t* frame = &task->stack[STACK_WORDS - SWITCH_FRAME_WORDS];
        frame[0] = (uintptr_t)task_main;
        task->stack_pointer = frame;
    }
    REQUIRE(size <= sizeof task->argument);
    if (size > 0)
        memcpy(task->argument, argument, size);
    task->body = body;
    task->group = group;
    task->owner = group && current ? current->owner : NO_OWNER;
    if (group)
        ++group->running;
    list_append(&ready, task);
}

void task_set_owner(uint32_t owner) {
    current->owner = owner;
}

uint64_t task_owner(void) {
    return current->owner;
}

void* task_page(void) {
    return current->page;
}

void tasks_run(void) {
    while ((current = list_pop(&ready)))
        switch_stack(&scheduler_stack, current->stack_pointer);
}

void wait_on(struct waiters* waiters) {
    list_append(&waiters->tasks, current);
    suspend();
}

static void wake_first(struct list* tasks) {
    list_append(&ready, list_pop(tasks));
}

void wake_all(struct waiters* waiters) {
    while (!list_is_empty(&waiters->tasks))
        wake_first(&waiters->tasks);
}

static void set_alarm(void) {
    const struct task* first = list_first(&sleeping);
    write64(SSD_CLINT + CLINT_MTIMECMP, first ? first->awaited : UINT64_MAX);
}

void sleep_until(uint64_t time) {
    struct task* later = list_first(&sleeping);
    while (later && later->awaited <= time)
        later = list_next(later);
    current->awaited = time;
    list_insert_before(&sleeping, later, current);
    set_alarm();
    suspend();
}

void sleep_briefly(void) {
    sleep_until(read_time() + SSD_TIMEBASE_HZ / 100000);
}

void wake_sleepers(void) {
    const uint64_t now = read_time();
    for (const struct task* first; (first = list_first(&sleeping)) && first->awaited <= now;)
        wake_first(&sleeping);
    set_alarm();
}

void semaphore_take(struct semaphore* semaphore, uint32_t count) {
    if (list_is_empty(&semaphore->waiters.tasks) && semaphore->available >= count) {
        semaphore->available -= count;
        return;
    }
    current->awaited = count;
    wait_on(&semaphore->waiters);
}

void semaphore_give(struct semaphore* semaphore, uint32_t count) {
    struct list* queue = &semaphore->waiters.tasks;
    semaphore->available += count;
    for (const struct task* first; (first = list_first(queue)) && first->awaited <= semaphore->available;) {
        semaphore->available -= first->awaited;
        wake_first(queue);
    }
}

void mutex_lock(struct mutex* mutex) {
    if (mutex->locked)
        wait_on(&mutex->waiters);
    mutex->locked = true;
}

void mutex_unlock(struct mutex* mutex) {
    if (list_is_empty(&mutex->waiters.tasks))
        mutex->locked = false;
    else
        wake_first(&mutex->waiters.tasks);
}

void group_wait(struct group* group, uint32_t running) {
    while (group->running > running)
        wait_on(&group->waiters);
}
