#include "firmware/host/block/task.h"

#include "firmware/host/machine.h"
#include "firmware/runtime/panic.h"
#include "firmware/runtime/switch.h"

/* A drive works on 64 commands at a time. Interrupts come on a task's stack too. */
enum { TASKS = 64, STACK_SIZE = 4096, STACK_GUARD = 0x5afe57ac, BACKLOG = 512 };
static_assert(BACKLOG > AGENT_QUEUE_DEPTH + AGENT_ADMIN_DEPTH, "room for all that the bench and a program may send");

struct task {
    struct link link;
    void* stack_pointer;
    uint32_t hart;
    void (*serve)(struct job);
    struct job job;
    _Alignas(16) uintptr_t stack[STACK_SIZE / sizeof(uintptr_t)]; /* its lowest two words are a guard */
};

static struct hart {
    _Alignas(BOARD_CACHE_LINE) struct list ready;
    struct list idle;
    struct task* current;
    void* scheduler_stack;
    uint32_t created;
    volatile uint32_t posted, started, ended;
    volatile struct job backlog[BACKLOG];
} harts[BOARD_MAX_HARTS];
static struct task tasks[BOARD_MAX_HARTS][TASKS];

static struct {
    _Alignas(BOARD_CACHE_LINE) uint32_t held;
    uint32_t wanted_by; /* a bit for each hart */
    uint32_t to_wake;   /* when it is released, so that it is not held across a device access */
} lock;

static bool try_lock(void) {
    return !__atomic_exchange_n(&lock.held, 1, __ATOMIC_SEQ_CST);
}

/* It sleeps rather than spins, since a spinning hart would keep the holder from being simulated. */
void task_lock(void) {
    if (try_lock())
        return;
    __atomic_fetch_or(&lock.wanted_by, 1U << read_mhartid(), __ATOMIC_SEQ_CST);
    SLEEP_UNTIL(try_lock());
    __atomic_fetch_and(&lock.wanted_by, ~(1U << read_mhartid()), __ATOMIC_SEQ_CST);
}

/* Of those that want it, the next hart in turn is woken. */
void task_unlock(void) {
    const uint32_t self = 1U << read_mhartid();
    uint32_t sleepers = lock.to_wake;
    lock.to_wake = 0;
    __atomic_store_n(&lock.held, 0, __ATOMIC_SEQ_CST);
    const uint32_t wanting = __atomic_load_n(&lock.wanted_by, __ATOMIC_SEQ_CST);
    const uint32_t next = wanting & -self ? wanting & -self : wanting;
    sleepers |= next & -next;
    for (sleepers &= ~self; sleepers; sleepers &= sleepers - 1)
        wake_hart(__builtin_ctz(sleepers));
}

void task_wait(struct list* waiters) {
    struct hart* hart = &harts[read_mhartid()];
    list_append(waiters, hart->current);
    switch_stack(&hart->current->stack_pointer, hart->scheduler_stack);
}

void task_wake(struct list* waiters) {
    for (struct task* task; (task = list_pop(waiters));) {
        list_append(&harts[task->hart].ready, task);
        lock.to_wake |= 1U << task->hart;
    }
}

void task_yield(void) {
    task_wait(&harts[read_mhartid()].ready);
}

static _Noreturn void task_main(void) {
    for (struct hart* hart = &harts[read_mhartid()];;) {
        struct task* task = hart->current;
        task->serve(task->job);
        ++hart->ended;
        list_prepend(&hart->idle, task); /* Its stack is in the caches. */
        switch_stack(&task->stack_pointer, hart->scheduler_stack);
    }
}

static struct task* free_task(struct hart* hart) {
    if (!list_is_empty(&hart->idle) || hart->created == TASKS)
        return list_pop(&hart->idle);
    struct task* task = &tasks[read_mhartid()][hart->created++];
    uintptr_t* frame = &task->stack[STACK_SIZE / sizeof *frame - SWITCH_FRAME_WORDS];
    *frame = (uintptr_t)task_main;
    task->stack[0] = task->stack[1] = STACK_GUARD;
    task->stack_pointer = frame;
    task->hart = read_mhartid();
    return task;
}

void task_post(struct job job) {
    struct hart* hart = &harts[read_mhartid()];
    hart->backlog[hart->posted % BACKLOG] = job;
    ++hart->posted;
}

bool task_is_due(void) {
    const struct hart* hart = &harts[read_mhartid()];
    return __atomic_load_n(&hart->ready.first, __ATOMIC_RELAXED) ||
           (hart->started != hart->posted && hart->started - hart->ended < TASKS);
}

bool task_step(void (*serve)(struct job)) {
    struct hart* hart = &harts[read_mhartid()];
    struct task* task = list_pop(&hart->ready);
    if (!task && hart->started != hart->posted && (task = free_task(hart))) {
        task->serve = serve;
        task->job = hart->backlog[hart->started++ % BACKLOG];
    }
    if (!task)
        return false;
    hart->current = task;
    switch_stack(&hart->scheduler_stack, task->stack_pointer);
    if (task->stack[0] != STACK_GUARD || task->stack[1] != STACK_GUARD ||
        (uintptr_t*)task->stack_pointer <= task->stack)
        panic("its stack overflowed", (uintptr_t)serve);
    return true;
}

bool tasks_are_idle(void) {
    for (const struct hart* hart = harts; hart < harts + BOARD_MAX_HARTS; ++hart)
        if (hart->ended != hart->posted)
            return false;
    return true;
}
