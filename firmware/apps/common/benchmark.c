#include "firmware/apps/common/benchmark.h"

#include "firmware/apps/user/system.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char* benchmark_name;

int benchmark_main(const struct command* commands, int argc, char** argv) {
    const char* slash = strrchr(argv[0], '/');
    benchmark_name = slash ? slash + 1 : argv[0];
    const struct command* command = command_parse(benchmark_name, commands, argc, argv);
    if (!command)
        return 2;
    benchmark_require("its passphrase", sys_passphrase("benchmark"));
    command->body();
    return 0;
}

void benchmark_fail(const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("%s: ", benchmark_name);
    vprintf(format, arguments);
    putchar('\n');
    va_end(arguments);
    sys_exit(1);
}

int64_t benchmark_require(const char* subject, int64_t result) {
    if (result < 0)
        benchmark_fail("%s: %s", subject, sys_error_text(result));
    return result;
}

static void (*shared_work)(unsigned thread);

static void do_share(void* thread) {
    shared_work((uintptr_t)thread);
}

void benchmark_threads(unsigned count, void (*work)(unsigned thread)) {
    int threads[BENCHMARK_MOST_THREADS];
    shared_work = work;
    for (uintptr_t thread = 1; thread < count; ++thread)
        threads[thread] = benchmark_require("a thread", thread_start(do_share, (void*)thread));
    work(0);
    for (unsigned thread = 1; thread < count; ++thread)
        thread_join(threads[thread]);
}
