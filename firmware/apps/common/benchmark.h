/* What the kernel's benchmarks share. A failure ends the process. */
#pragma once

#include "firmware/apps/common/command.h"

/* Without its folder. */
extern const char* benchmark_name;

/* Carries out one of the commands under the passphrase "benchmark", and returns the exit status. */
int benchmark_main(const struct command* commands, int argc, char** argv);
_Noreturn void benchmark_fail(const char* format, ...) __attribute__((format(printf, 1, 2)));
/* Passes on a system call's result, unless it is an error. */
int64_t benchmark_require(const char* subject, int64_t result);

enum { BENCHMARK_MOST_THREADS = 16 };
/* Calls `work` with each number below `count`, on as many threads at once. */
void benchmark_threads(unsigned count, void (*work)(unsigned thread));
