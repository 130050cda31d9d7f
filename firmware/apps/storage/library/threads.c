#include "firmware/apps/storage/library/threads.h"

#include "firmware/host/machine.h"

#include <setjmp.h>
#include <stdarg.h>

static const struct services* agent;
static uint32_t threads = 1;

static jmp_buf* catchers[MOST_THREADS];
static uint32_t failed;
static char message[200];

static bool has_failed(void) {
    return __atomic_load_n(&failed, __ATOMIC_RELAXED);
}

static _Noreturn void unwind(void) {
    longjmp(*catchers[read_mhartid()], 1);
}

static void stop_if_failed(void) {
    if (has_failed())
        unwind();
}

static void catch_failure(void (*body)(const void* context), const void* context) {
    jmp_buf catcher;
    jmp_buf* const outer = catchers[read_mhartid()];
    catchers[read_mhartid()] = &catcher;
    if (setjmp(catcher) == 0)
        body(context);
    catchers[read_mhartid()] = outer;
}

static void wake(uint32_t harts) {
    for (; harts; harts &= harts - 1)
        wake_hart(__builtin_ctz(harts));
}

void fail(const char* format, ...) {
    if (!__atomic_exchange_n(&failed, true, __ATOMIC_RELAXED)) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(message, sizeof message, format, arguments);
        va_end(arguments);
        wake((1U << threads) - 1);
    }
    unwind();
}

const char* threads_main(const struct services* services, void (*body)(const void* context), const void* context) {
    agent = services;
    catch_failure(body, context);
    return has_failed() ? message : NULL;
}

void threads_use(uint32_t count) {
    if (count > agent->harts)
        fail("%u threads need as many harts, and there are %u; raise host.harts or give threads=%u", count,
             agent->harts, agent->harts);
    threads = count;
}

struct job {
    void (*task)(uint64_t number, void* context);
    void* context;
    uint64_t count;
    uint64_t* next;
};

static void take_tasks(const void* argument) {
    const struct job job = *(const struct job*)argument;
    for (uint64_t number; !has_failed() && (number = __atomic_fetch_add(job.next, 1, __ATOMIC_RELAXED)) < job.count;)
        job.task(number, job.context);
}

static void run_thread(uint32_t hart, void* job) {
    (void)hart;
    catch_failure(take_tasks, job);
}

void in_parallel(uint64_t count, void (*task)(uint64_t number, void* context), void* context) {
    _Alignas(BOARD_CACHE_LINE) uint64_t next = 0;
    agent->on_harts(threads, run_thread, &(struct job){task, context, count, &next});
    stop_if_failed();
}

/* A release clears every bit, so a sleeper whose bit has gone tries again. */
void lock_acquire(struct lock* lock) {
    const uint32_t own = 1U << read_mhartid();
    while (__atomic_fetch_or(&lock->harts, own, __ATOMIC_ACQUIRE)) {
        SLEEP_UNTIL(!(__atomic_load_n(&lock->harts, __ATOMIC_RELAXED) & own) || has_failed());
        stop_if_failed();
    }
}

void lock_release(struct lock* lock) {
    wake(__atomic_exchange_n(&lock->harts, 0, __ATOMIC_RELEASE) & ~(1U << read_mhartid()));
}
