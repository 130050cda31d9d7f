/* What pthreads are made of: futexes, thread ids and exits. */
#include "firmware/host/kernel/memory/user_copy.h"
#include "firmware/host/kernel/posix/time.h"

enum { FUTEX_WAIT, FUTEX_WAKE, FUTEX_WAIT_BITSET = 9, FUTEX_WAKE_BITSET };
enum { FUTEX_PRIVATE = 128, FUTEX_CLOCK_REALTIME = 256 };

static void futex_wait(struct process* process, uintptr_t word, uint32_t value, uintptr_t timeout, bool is_absolute) {
    const enum wakeup wakeup = this_hart()->thread->wakeup;
    require(wakeup != WAKEUP_DEADLINE, ERRNO(ETIMEDOUT));
    if (wakeup == WAKEUP_EVENT)
        return;
    require(*(volatile uint32_t*)space_reach(&process->space, word, PAGE_READ) == value, ERRNO(EAGAIN));
    if (timeout)
        await_with_timeout(word, timeout, is_absolute);
    else
        thread_await(word);
}

/* A futex is known by its address within one process. Both clocks read the same. */
int64_t posix_futex(struct process* process, const uint64_t* a) {
    const uint32_t operation = a[1] & ~(FUTEX_PRIVATE | FUTEX_CLOCK_REALTIME);
    const bool has_bitset = operation == FUTEX_WAIT_BITSET || operation == FUTEX_WAKE_BITSET;
    require(has_bitset ? (uint32_t)a[5] == UINT32_MAX : operation <= FUTEX_WAKE, ERRNO(ENOSYS));
    require(a[0] % sizeof(uint32_t) == 0, ERROR_INVALID);
    require(a[0] != 0, ERROR_BAD_ADDRESS);
    if (operation == FUTEX_WAKE || operation == FUTEX_WAKE_BITSET)
        return wake_threads(process, a[0], (uint32_t)a[2]);
    futex_wait(process, a[0], a[2], a[3], has_bitset);
    return 0;
}

static void tell_joiner(void* exiting) {
    const struct thread* thread = exiting;
    copy_to_user(&thread->process->space, thread->id_to_clear, &(uint32_t){0}, sizeof(uint32_t));
    wake_threads(thread->process, thread->id_to_clear, UINT64_MAX);
}

/* The thread is gone before the joiner can enter the kernel to make another. */
int64_t posix_exit(struct process* process, const uint64_t* a) {
    struct thread* thread = this_hart()->thread;
    if (thread->id_to_clear)
        attempt(tell_joiner, thread);
    if (process->threads == 1UL << thread->number)
        posix_exit_group(process, a);
    thread->state = THREAD_ENDED;
    return 0;
}

int64_t posix_set_tid_address(struct process* process, const uint64_t* a) {
    this_hart()->thread->id_to_clear = a[0];
    return posix_gettid(process, a);
}

int64_t posix_gettid(struct process* process, const uint64_t* a) {
    (void)process, (void)a;
    return this_hart()->thread->id;
}

int64_t posix_sched_yield(struct process* process, const uint64_t* a) {
    (void)process, (void)a;
    thread_yield();
    return 0;
}
