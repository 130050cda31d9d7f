#include "firmware/ssd/kernel/task.h"

#include "firmware/abi/clint.h"
#include "firmware/runtime/panic.h"
#include "firmware/runtime/switch.h"
#include "firmware/ssd/kernel/hardware.h"

enum { STACK_WORDS = 480, MARGIN_WORDS = 64 };

struct task {
    struct task* next; /* among those that are ready, waiting, sleeping or finished */
    struct group* group;
    uint64_t owner;
    uint64_t awaited; /* a time, or a count from a semaphore */
    uint64_t argument[TASK_ARGUMENT_SIZE / sizeof(uint64_t)];
    uint64_t margin[MARGIN_WORDS]; /* stays all zeros; a frame that leaves the guard alone may still show here */
    void* stack_pointer;           /* so near the stack that its address is the limit that task_suspend checks */
    const struct task* guard;      /* points at the task itself, and lies where a frame would keep its return address */
    _Alignas(16) uint64_t stack[STACK_WORDS];
    /* Above the stack, where an overflow leaves them for its report. */
    void (*body)(void* argument);
    struct task* older;
    uint8_t page[SSD_PAGE_SIZE], spare_page[SSD_PAGE_SIZE];
};

static struct task* newest; /* of all that have been allocated */

static inline void enqueue(struct waiters* queue, struct task* task) {
    task->next = NULL;
    if (queue->first)
        queue->last->next = task;
    else
        queue->first = task;
    queue->last = task;
}

static inline struct task* pop(struct task** first) {
    struct task* task = *first;
    *first = task->next;
    return task;
}

/* The two halves of a switch, with context.S. The second returns the stack pointer of the next task to run, or NULL
 * if none is ready. */
void task_suspend(void** save);
/* The same, but once the task is saved it writes a word to a register. */
void task_suspend_and_write(void** save, uint64_t word, uintptr_t address);

STAGE void* task_schedule(void) {
    struct core* core = this_core();
    core->current = core->ready.first;
    return core->current ? pop(&core->ready.first)->stack_pointer : NULL;
}

struct task* task_self(void) {
    return this_core()->current;
}

void task_block(void) {
    task_suspend(&task_self()->stack_pointer);
}

void task_wake(struct task* task) {
    enqueue(&this_core()->ready, task);
}

/* The other core wakes the task when it takes the signal. */
void task_depart(uint32_t core) {
    struct task* task = task_self();
    task_suspend_and_write(&task->stack_pointer, (uint64_t)core << SSD_CORE_SHIFT | (uintptr_t)task,
                           SSD_SYSTEM + SSD_SYSTEM_SIGNAL);
}

static bool has_overflowed(const struct task* task) {
    uint64_t traces = task->guard != task;
    for (uint32_t word = 0; word < MARGIN_WORDS; ++word)
        traces |= task->margin[word];
    return traces != 0;
}

static _Noreturn void report_overflow(const struct task* task) {
    panic("its stack overflowed", (uintptr_t)task->body);
}

/* Also for context.S, at a trap or a switch. An overflow goes on into older tasks, so the newest is the culprit. */
RARE __attribute__((used)) void tasks_check_stacks(uintptr_t stack_pointer) {
    const struct task* current = task_self();
    if (current && stack_pointer != 0 && stack_pointer < (uintptr_t)current->stack)
        report_overflow(current);
    for (const struct task* task = newest; task; task = task->older)
        if (has_overflowed(task))
            report_overflow(task);
}

RARE void task_check_stack(void) {
    if (has_overflowed(task_self()))
        report_overflow(task_self());
}

void task_panic(const char* reason) {
    tasks_check_stacks(0);
    panic(reason, task_self() ? (uintptr_t)task_self()->body : 0);
}

static _Noreturn void task_main(void) {
    struct core* const core = this_core();
    struct task* const task = core->current;
    for (;;) {
        task->body(task->argument);
        REQUIRE(task->guard == task);
        if (task->group && --task->group->running <= task->group->awaited)
            wake_all(&task->group->waiters);
        task->next = core->finished;
        core->finished = task;
        task_suspend(&task->stack_pointer);
    }
}

RARE static struct task* allocate_task(void) {
    extern struct task stack_area_start[], stack_area_end[];
    static size_t allocated;
    const size_t index = __atomic_fetch_add(&allocated, 1, __ATOMIC_RELAXED);
    const size_t room = ((uintptr_t)stack_area_end - (uintptr_t)stack_area_start) / sizeof(struct task);
    struct task* task = index < room ? &stack_area_start[index] : dram_reserve(sizeof *task);
    task->guard = task;
    task->older = __atomic_exchange_n(&newest, task, __ATOMIC_RELAXED);
    uint64_t* frame = &task->stack[STACK_WORDS - SWITCH_FRAME_WORDS];
    frame[0] = (uintptr_t)task_main;
    task->stack_pointer = frame;
    return task;
}

void* task_create(struct group* group, void (*body)(void* argument)) {
    struct core* core = this_core();
    struct task* task = core->finished ? pop(&core->finished) : allocate_task();
    task->body = body;
    task->group = group;
    task->owner = group && core->current ? core->current->owner : NO_OWNER;
    if (group)
        ++group->running;
    enqueue(&core->ready, task);
    return task->argument;
}

void task_set_owner(uint32_t owner) {
    task_self()->owner = owner;
}

uint64_t task_owner(void) {
    return task_self()->owner;
}

void* task_page(void) {
    return task_self()->page;
}

void* task_spare_page(void) {
    return task_self()->spare_page;
}

void wait_on(struct waiters* waiters) {
    enqueue(waiters, task_self());
    task_block();
}

void wake_all(struct waiters* waiters) {
    if (!waiters->first)
        return;
    struct waiters* ready = &this_core()->ready;
    if (ready->first)
        ready->last->next = waiters->first;
    else
        ready->first = waiters->first;
    ready->last = waiters->last;
    waiters->first = NULL;
}

static void set_alarm(const struct core* core) {
    write64(SSD_CLINT + CLINT_MTIMECMP + core->index * sizeof(uint64_t),
            core->sleeping ? core->sleeping->awaited : UINT64_MAX);
}

RARE void sleep_until(uint64_t time) {
    struct core* core = this_core();
    struct task** place = &core->sleeping;
    while (*place && (*place)->awaited <= time)
        place = &(*place)->next;
    core->current->awaited = time;
    core->current->next = *place;
    *place = core->current;
    set_alarm(core);
    task_block();
}

void sleep_briefly(void) {
    sleep_until(read_time() + SSD_TIMEBASE_HZ / 100000);
}

RARE void wake_sleepers(void) {
    const uint64_t now = read_time();
    struct core* core = this_core();
    while (core->sleeping && core->sleeping->awaited <= now)
        task_wake(pop(&core->sleeping));
    set_alarm(core);
}

void semaphore_take(struct semaphore* semaphore, uint32_t count) {
    if (!semaphore->waiters.first && semaphore->available >= count) {
        semaphore->available -= count;
        return;
    }
    task_self()->awaited = count;
    wait_on(&semaphore->waiters);
}

void semaphore_give(struct semaphore* semaphore, uint32_t count) {
    struct waiters* queue = &semaphore->waiters;
    semaphore->available += count;
    while (queue->first && queue->first->awaited <= semaphore->available) {
        semaphore->available -= queue->first->awaited;
        task_wake(pop(&queue->first));
    }
}

void mutex_lock(struct mutex* mutex) {
    if (mutex->locked)
        wait_on(&mutex->waiters);
    mutex->locked = true;
}

void mutex_unlock(struct mutex* mutex) {
    if (mutex->waiters.first)
        task_wake(pop(&mutex->waiters.first));
    else
        mutex->locked = false;
}

void group_wait(struct group* group, uint32_t running) {
    while (group->running > running) {
        group->awaited = group->waiters.first ? most(group->awaited, running) : running;
        wait_on(&group->waiters);
    }
}
