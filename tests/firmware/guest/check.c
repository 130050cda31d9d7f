#include "tests/firmware/guest/check.h"

#include <setjmp.h>

/* The linker marks the ends of a section whose name is an identifier. */
extern const struct test first_test[] __asm__("__start_tests"), end_of_tests[] __asm__("__stop_tests");

static jmp_buf failure;
static bool (*_Atomic second_job)(uint32_t hart);
static bool second_succeeded;

void check_equal(uint64_t actual, uint64_t expected, const char* text, const char* file, int line) {
    if (actual == expected)
        return;
    printf("%s:%d: %s is %#lx, not %#lx\n", file, line, text, actual, expected);
    longjmp(failure, 1);
}

bool on_both_harts(bool (*job)(uint32_t hart)) {
    second_job = job;
    wake_hart(1);
    const bool first_succeeded = job(0);
    EVENTUALLY(!second_job);
    return first_succeeded && second_succeeded;
}

uint64_t random_below(uint64_t* state, uint64_t bound) {
    *state ^= *state >> 12;
    *state ^= *state << 25;
    *state ^= *state >> 27;
    return __builtin_bswap64(*state * 0x2545f4914f6cdd1d) % bound;
}

static bool passes(const struct test* test) {
    if (setjmp(failure))
        return false;
    before_each_test();
    test->body();
    return true;
}

static _Noreturn void serve_second_jobs(void) {
    for (;;) {
        SLEEP_UNTIL(second_job);
        second_succeeded = second_job(1);
        second_job = NULL;
    }
}

void boot(uint64_t hart, const void* device_tree, uintptr_t next_stage) {
    (void)device_tree, (void)next_stage;
    interrupts_start();
    if (hart == 1)
        serve_second_jobs();
    if (hart != 0)
        return;

    uint32_t failed = 0;
    for (const struct test* test = first_test; test < end_of_tests; ++test) {
        const bool passed = passes(test);
        printf("%s %s\n", passed ? "ok" : "FAILED", test->name);
        failed += !passed;
    }
    printf("%td tests, %u failed\n", end_of_tests - first_test, failed);
    machine_finish(failed);
}
