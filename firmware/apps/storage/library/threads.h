/* A thread for each hart, locks on which they sleep, and failure, which ends them all. */
#pragma once

#include "firmware/abi/board.h"
#include "firmware/host/program.h"

enum { MOST_THREADS = BOARD_MAX_HARTS };

/* Calls `body` as the main thread. Returns NULL, or the message of the first failure. */
const char* threads_main(const struct services* services, void (*body)(const void* context), const void* context);

/* How many threads `in_parallel` starts. Fails if there are fewer harts. */
void threads_use(uint32_t count);

/* Shares out the tasks 0 to count - 1, in that order, to whichever thread is free, and returns when all are done. */
void in_parallel(uint64_t count, void (*task)(uint64_t number, void* context), void* context);

/* Abandons the program, from any thread. The others stop at their next task or wait; locks stay as they are. */
__attribute__((format(printf, 1, 2))) _Noreturn void fail(const char* format, ...);

/* All zeros is free. */
struct lock {
    uint32_t harts; /* a bit for the holder, and one for each that has come since */
};

void lock_acquire(struct lock* lock);
void lock_release(struct lock* lock);
