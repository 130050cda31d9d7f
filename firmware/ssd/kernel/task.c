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
    uint8_t page[SSD_PAGE_SIZE];
    uint8_t spare_page[SSD_PAGE_SIZE];
};

static struct task* current; /* NULL while all wait */
static struct task* newest;  /* of all that have been allocated */
static struct waiters ready;
static struct task* finished; /* the latest first */
static struct task* sleeping; /* the earliest to wake first */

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

STAGE void* task_schedule(void) {
    current = ready.first;
    return current ? pop(&ready.first)->stack_pointer : NULL;
}

struct task* task_self(void) {
    return current;
}

void task_block(void) {
    task_suspend(&current->stack_pointer);
}

void task_wake(struct task* task) {
    enqueue(&ready, task);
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
    if (current && stack_pointer != 0 && stack_pointer < (uintptr_t)current->stack)
        report_overflow(current);
    for (const struct task* task = newest; task; task = task->older)
        if (has_overflowed(task))
            report_overflow(task);
}

RARE void task_check_stack(void) {
    if (has_overflowed(current))
        report_overflow(current);
}

void task_panic(const char* reason) {
    tasks_check_stacks(0);
    panic(reason, current ? (uintptr_t)current->body : 0);
}

static _Noreturn void task_main(void) {
    struct task* const task = current;
    for (;;) {
        task->body(task->argument);
        REQUIRE(task->guard == task);
        if (task->group && --task->group->running <= task->group->awaited)
            wake_all(&task->group->waiters);
        task->next = finished;
        finished = task;
        task_block();
    }
}

RARE static struct task* allocate_task(void) {
    extern struct task stack_area_start[], stack_area_end[];
    static struct task* unused = stack_area_start;
    struct task* task = (uintptr_t)(unused + 1) <= (uintptr_t)stack_area_end ? unused++ : dram_reserve(sizeof *task);
    task->guard = task;
    task->older = newest;
    newest = task;
    uint64_t* frame = &task->stack[STACK_WORDS - SWITCH_FRAME_WORDS];
    frame[0] = (uintptr_t)task_main;
    task->stack_pointer = frame;
    return task;
}

void* task_create(struct group* group, void (*body)(void* argument)) {
    struct task* task = finished ? pop(&finished) : allocate_task();
    task->body = body;
    task->group = group;
    task->owner = group && current ? current->owner : NO_OWNER;
    if (group)
        ++group->running;
    task_wake(task);
    return task->argument;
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

void* task_spare_page(void) {
    return current->spare_page;
}

void wait_on(struct waiters* waiters) {
    enqueue(waiters, current);
    task_block();
}

void wake_all(struct waiters* waiters) {
    if (!waiters->first)
        return;
    if (ready.first)
        ready.last->next = waiters->first;
    else
        ready.first = waiters->first;
    ready.last = waiters->last;
    waiters->first = NULL;
}

static void set_alarm(void) {
    write64(SSD_CLINT + CLINT_MTIMECMP, sleeping ? sleeping->awaited : UINT64_MAX);
}

RARE void sleep_until(uint64_t time) {
    struct task** place = &sleeping;
    while (*place && (*place)->awaited <= time)
        place = &(*place)->next;
    current->awaited = time;
    current->next = *place;
    *place = current;
    set_alarm();
    task_block();
}

void sleep_briefly(void) {
    sleep_until(read_time() + SSD_TIMEBASE_HZ / 100000);
}

RARE void wake_sleepers(void) {
    const uint64_t now = read_time();
    while (sleeping && sleeping->awaited <= now)
        task_wake(pop(&sleeping));
    set_alarm();
}

void semaphore_take(struct semaphore* semaphore, uint32_t count) {
    if (!semaphore->waiters.first && semaphore->available >= count) {
        semaphore->available -= count;
        return;
    }
    current->awaited = count;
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
