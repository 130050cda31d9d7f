#include "firmware/apps/user/call.h"

enum { UNLOCKED, LOCKED, CONTENDED };

int thread_start(void (*work)(void*), void* argument) {
    return CALL(THREAD_START, thread_entry, work, argument);
}

int thread_join(int thread) {
    return CALL(THREAD_JOIN, thread);
}

/* Only a thread that has to wait, and the one that it waits for, enter the kernel. */
void mutex_lock(struct mutex* mutex) {
    uint32_t expected = UNLOCKED;
    if (__atomic_compare_exchange_n(&mutex->state, &expected, LOCKED, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
        return;
    while (__atomic_exchange_n(&mutex->state, CONTENDED, __ATOMIC_ACQUIRE) != UNLOCKED)
        CALL(SLEEP_ON, &mutex->state, CONTENDED);
}

void mutex_unlock(struct mutex* mutex) {
    if (__atomic_exchange_n(&mutex->state, UNLOCKED, __ATOMIC_RELEASE) == CONTENDED)
        CALL(WAKE, &mutex->state, 1);
}
