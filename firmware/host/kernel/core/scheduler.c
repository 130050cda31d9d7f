#include "firmware/host/kernel/core/scheduler.h"

#include "firmware/host/kernel/core/calls.h"
#include "firmware/host/kernel/core/process.h"
#include "firmware/runtime/persist.h"

enum { SLICE_TICKS = BOARD_TIMEBASE_HZ / 1000 };
enum { HEARTBEAT_TICKS = BOARD_TIMEBASE_HZ / 10, MOST_HEARTBEATS = 6000 };

static struct list ready, waiting;
static volatile uint32_t ready_count, waking_count;
static uint32_t busy_count;
static volatile bool is_finished;
/* The earliest of the waiting threads', or 0. A hart that changes it sets its own alarm before it next runs or dozes.
 */
static volatile uint64_t next_deadline;
static uint64_t first_sleep; /* when every thread of this request first slept, or 0 */
static void (*start_hart_from_agent)(uint32_t hart);

/* Returns the cause of the trap that ends its stay. */
uint64_t enter_user(struct frame* frame);

void thread_make_ready(struct thread* thread) {
    thread->state = THREAD_READY;
    list_append(&ready, thread);
    ++ready_count;
}

/* Of two times, either of which may be 0 for never. */
static uint64_t earlier(uint64_t a, uint64_t b) {
    return least(a - 1, b - 1) + 1;
}

static bool has_come(uint64_t time) {
    return time && read_time() >= time;
}

void thread_await_until(uintptr_t event, uint64_t deadline) {
    struct thread* thread = this_hart()->thread;
    thread->state = THREAD_WAITING;
    thread->awaited = event;
    thread->deadline = deadline;
    if (deadline)
        next_deadline = earlier(next_deadline, deadline);
    list_append(&waiting, thread);
}

void thread_await(uintptr_t event) {
    thread_await_until(event, 0);
}

void thread_yield(void) {
    this_hart()->slice_end = 1;
}

static void wake(struct thread* thread, enum wakeup wakeup) {
    list_remove(&waiting, thread);
    thread->wakeup = wakeup;
    thread_make_ready(thread);
}

/* Wakes the threads whose time has come, and finds the next deadline. */
static void review_deadlines(void) {
    const uint64_t now = read_time();
    uint64_t earliest = 0;
    for (struct thread *thread = list_first(&waiting), *next; thread; thread = next) {
        next = list_next(thread);
        if (thread->deadline && thread->deadline <= now)
            wake(thread, WAKEUP_DEADLINE);
        else
            earliest = earlier(earliest, thread->deadline);
    }
    next_deadline = earliest;
}

static uint64_t wake_matching(const struct process* process, const uintptr_t* event, uint64_t count) {
    uint64_t woken = 0;
    for (struct thread *thread = list_first(&waiting), *next; thread && woken < count; thread = next) {
        next = list_next(thread);
        if (thread->process == process && (!event || thread->awaited == *event)) {
            wake(thread, WAKEUP_EVENT);
            ++woken;
        }
    }
    if (woken > 0 && next_deadline)
        review_deadlines();
    return woken;
}

uint64_t wake_threads(const struct process* process, uintptr_t event, uint64_t count) {
    return wake_matching(process, &event, count);
}

void wake_all_threads(const struct process* process) {
    wake_matching(process, NULL, UINT64_MAX);
    for (struct hart* hart = harts; hart < harts + hart_count; ++hart)
        if (hart != this_hart() && hart->thread && hart->thread->process == process)
            hart_wake(hart);
}

static bool lacks_harts(void) {
    return ready_count > waking_count;
}

/* Finds a hart for each thread that is ready. Where there are too few, those that are busy start to count slices. */
static void share_work(void) {
    for (struct hart* hart = harts; hart < harts + hart_count && lacks_harts(); ++hart) {
        const enum hart_state was = hart->state;
        if (was != HART_IDLE && was != HART_WITH_AGENT)
            continue;
        hart->state = HART_WAKING;
        ++waking_count;
        if (was == HART_IDLE)
            hart_wake(hart);
        else
            start_hart_from_agent(hart - harts);
    }
    for (struct hart* hart = harts; hart < harts + hart_count && lacks_harts(); ++hart) {
        if (hart->state != HART_BUSY || hart->slice_end)
            continue;
        hart->slice_end = read_time() + SLICE_TICKS;
        if (hart != this_hart())
            hart_wake(hart);
    }
}

static void charge(struct thread* thread) {
    const uint64_t ticks = most(read_time(), thread->charged_at) - thread->charged_at;
    thread->charged_at += ticks;
    thread->ticks += ticks;
    thread->process->posix.ticks += ticks;
}

void charge_threads(struct process* process) {
    for (struct hart* hart = harts; hart < harts + hart_count; ++hart)
        if (hart->thread && hart->thread->process == process)
            charge(hart->thread);
}

static void switch_in(struct hart* hart, struct thread* thread) {
    hart->thread = thread;
    hart->slice_end = 0;
    thread->state = THREAD_RUNNING;
    if (thread->fpu)
        fpu_enter(thread->fpu);
    if (thread->process->is_posix)
        thread->charged_at = read_time();
}

static void switch_out(struct thread* thread) {
    if (thread->fpu)
        fpu_leave(thread->fpu);
    if (thread->process->is_posix)
        charge(thread);
}

/* Called without the lock. Most interrupts only flushed the TLB, and need none. */
static uint64_t stay_in_user_mode(struct hart* hart, struct thread* thread, uintptr_t* address) {
    for (;;) {
        hart_set_alarm(earlier(hart->slice_end, next_deadline));
        const uint64_t cause = enter_user(&thread->frame);
        *address = read_stval();
        if ((int64_t)cause >= 0)
            return cause;
        hart_acknowledge();
        if (thread->process->is_ending || has_come(earlier(hart->slice_end, next_deadline)))
            return cause;
    }
}

static void run_thread(struct hart* hart, struct thread* thread) {
    struct process* process = thread->process;
    switch_in(hart, thread);
    while (thread->state == THREAD_RUNNING && !process->is_ending) {
        if (has_come(next_deadline))
            review_deadlines();
        if (has_come(hart->slice_end)) {
            hart->slice_end = 0;
            if (lacks_harts()) {
                thread_make_ready(thread);
                break;
            }
        }
        space_enter(&process->space);
        share_work();
        kernel_unlock();
        uintptr_t address;
        const uint64_t cause = stay_in_user_mode(hart, thread, &address);
        /* The thread may go on on another hart, whose fence would not wait for what it has cleaned here. */
        persist_fence();
        kernel_lock();
        if (take_lost_write())
            process_fault(thread, ERROR_BUS, 0);
        else if ((int64_t)cause >= 0 && !process->is_ending)
            serve_trap(thread, cause, address);
    }
    switch_out(thread);
    if (thread->state == THREAD_RUNNING || thread->state == THREAD_ENDED)
        thread_retire(thread);
    hart->thread = NULL;
}

static void finish(void) {
    is_finished = true;
    for (struct hart* hart = harts; hart < harts + hart_count; ++hart)
        if (hart->state == HART_IDLE && hart != this_hart())
            hart_wake(hart);
}

/* While every thread sleeps, the bench is told that this is no hang; but not for ever, since the sleep may be part of
 * an endless loop. Returns when to wake. */
static uint64_t heartbeat_until(uint64_t deadline) {
    const uint64_t now = read_time();
    if (!first_sleep)
        first_sleep = now;
    if (now > first_sleep + (uint64_t)MOST_HEARTBEATS * HEARTBEAT_TICKS)
        return deadline;
    show_progress();
    return least(deadline, now + HEARTBEAT_TICKS);
}

static void idle_until(struct hart* hart, uint64_t alarm) {
    hart_set_alarm(alarm);
    kernel_unlock();
    DOZE_UNTIL(hart->state != HART_IDLE || is_finished || has_come(alarm));
    kernel_lock();
}

void scheduler_join(void) {
    struct hart* hart = this_hart();
    for (;;) {
        waking_count -= hart->state == HART_WAKING;
        hart->state = HART_IDLE;
        if (is_finished)
            break;
        const uint64_t deadline = next_deadline;
        if (has_come(deadline)) {
            review_deadlines();
            continue;
        }
        struct thread* thread = list_pop(&ready);
        if (thread) {
            --ready_count;
            ++busy_count;
            hart->state = HART_BUSY;
            run_thread(hart, thread);
            --busy_count;
        } else if (busy_count > 0) {
            idle_until(hart, deadline);
        } else if (deadline) {
            idle_until(hart, heartbeat_until(deadline));
        } else if (!process_end_deadlock()) {
            finish();
        }
    }
    hart_set_alarm(0);
    hart->state = HART_WITH_AGENT;
}

void scheduler_run(void (*start_hart)(uint32_t hart)) {
    start_hart_from_agent = start_hart;
    is_finished = false;
    first_sleep = 0;
    scheduler_join();
}
