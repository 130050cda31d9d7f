#include "firmware/apps/posix/exercise/exercise.h"

#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* The number comes from the scenario, so that the compiler cannot do the work. */
void exercise_formats(char** arguments) {
    const double number = strtod(arguments[0], NULL);
    float single;
    CHECK(sscanf(arguments[0], "%f", &single) == 1);
    printf("%.6f %.3e %g %a %.4Lf\n", sqrt(number), exp(number), sinf(single), number, powl(number, 10));
}

enum { REGISTERS = 32 };
#define EACH_REGISTER(access)                                                                                          \
    ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n" access "\n.endr\n"

/* Fills every register, spins without a system call, and reads them back. */
static void hold_registers(const uint64_t* given, uint64_t* found, uint64_t spins) {
    __asm__ volatile(EACH_REGISTER("fld f\\n, 8 * \\n(%1)") "1: addi %0, %0, -1\n"
                                                            "bnez %0, 1b\n" EACH_REGISTER("fsd f\\n, 8 * \\n(%2)")
                     : "+&r"(spins)
                     : "r"(given), "r"(found)
                     : "memory", "f0", "f1", "f2", "f3", "f4", "f5", "f6", "f7", "f8", "f9", "f10", "f11", "f12", "f13",
                       "f14", "f15", "f16", "f17", "f18", "f19", "f20", "f21", "f22", "f23", "f24", "f25", "f26", "f27",
                       "f28", "f29", "f30", "f31");
}

static atomic_uint rounds_begun, preemptions, migrations;

static int64_t nanoseconds_off_hart(void) {
    struct timespec all, own;
    clock_gettime(CLOCK_MONOTONIC, &all);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &own);
    return (all.tv_sec - own.tv_sec) * 1000000000 + all.tv_nsec - own.tv_nsec;
}

static void keep_registers(size_t thread) {
    static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    const int mode = modes[thread % 4], flags = thread % 2 ? FE_DIVBYZERO : FE_INVALID;
    CHECK(fegetround() == FE_UPWARD); /* It is the creator's. */
    CHECK(fesetround(mode) == 0 && feclearexcept(FE_ALL_EXCEPT) == 0 && feraiseexcept(flags) == 0);
    for (int round = 0; round < 3; ++round) {
        uint64_t given[REGISTERS], found[REGISTERS] = {0};
        const uint64_t unique = atomic_fetch_add(&rounds_begun, 1);
        for (size_t index = 0; index < REGISTERS; ++index)
            given[index] = (unique * REGISTERS + index + 1) * 0x9e3779b97f4a7c15;
        const int hart = sched_getcpu();
        const int64_t before = nanoseconds_off_hart();
        hold_registers(given, found, 1500000);
        preemptions += nanoseconds_off_hart() - before > 500000;
        migrations += sched_getcpu() != hart;
        for (size_t index = 0; index < REGISTERS; ++index)
            CHECK(found[index] == given[index]);
        CHECK(fegetround() == mode && fetestexcept(FE_ALL_EXCEPT) == flags);
    }
}

static void check_inherited(void* nothing) {
    (void)nothing;
    if (fegetround() != FE_UPWARD)
        abort();
}

/* Prints in how many rounds a thread lost its hart, and in how many it went on with another. */
void exercise_registers(char** arguments) {
    CHECK(fesetround(FE_UPWARD) == 0 && signal_from(check_inherited, NULL) == 0);
    in_threads(strtoul(arguments[0], NULL, 10), keep_registers);
    CHECK(fegetround() == FE_UPWARD);
    printf("%u %u\n", preemptions, migrations);
}
