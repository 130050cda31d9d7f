#include "firmware/host/kernel/posix/time.h"

#include "firmware/host/kernel/memory/user_copy.h"

enum { SECOND = 1000000000, TICK = SECOND / BOARD_TIMEBASE_HZ }; /* in nanoseconds */
enum { CLOCK_OF_PROCESS = 2, CLOCK_OF_THREAD = 3, LAST_CLOCK = 7, TIMER_ABSTIME = 1 };
enum { MOST_SECONDS = 10000000 }; /* longer than any run */

void await_with_timeout(uintptr_t event, uintptr_t timeout, bool is_absolute) {
    struct linux_timespec time;
    copy_from_user(&this_process()->space, &time, timeout, sizeof time);
    require(time.seconds >= 0 && (uint64_t)time.nanoseconds < SECOND, ERROR_INVALID);
    const uint64_t ticks = least(time.seconds, MOST_SECONDS) * BOARD_TIMEBASE_HZ + (time.nanoseconds + TICK - 1) / TICK;
    /* Part of the present tick has passed already. */
    thread_await_until(event, is_absolute ? most(ticks, 1) : read_time() + 1 + ticks);
}

static int64_t answer(struct process* process, uintptr_t to, uint64_t ticks) {
    const struct linux_timespec time = {ticks / BOARD_TIMEBASE_HZ, ticks % BOARD_TIMEBASE_HZ * TICK};
    copy_to_user(&process->space, to, &time, sizeof time);
    return 0;
}

static bool is_cpu_time(uint64_t clock) {
    require(clock <= LAST_CLOCK, ERROR_INVALID);
    return clock == CLOCK_OF_PROCESS || clock == CLOCK_OF_THREAD;
}

int64_t posix_clock_gettime(struct process* process, const uint64_t* a) {
    if (!is_cpu_time(a[0]))
        return answer(process, a[1], read_time());
    charge_threads(process);
    return answer(process, a[1], a[0] == CLOCK_OF_PROCESS ? process->posix.ticks : this_hart()->thread->ticks);
}

int64_t posix_clock_getres(struct process* process, const uint64_t* a) {
    require(a[0] <= LAST_CLOCK, ERROR_INVALID);
    return a[1] ? answer(process, a[1], 1) : 0;
}

/* No futex is at address 0, and there are no signals, so nothing ends the sleep early. */
int64_t posix_clock_nanosleep(struct process* process, const uint64_t* a) {
    (void)process;
    require(!is_cpu_time(a[0]), ERROR_INVALID);
    if (this_hart()->thread->wakeup == WAKEUP_NONE)
        await_with_timeout(0, a[2], a[1] & TIMER_ABSTIME);
    return 0;
}
