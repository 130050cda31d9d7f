/* Where processes and threads begin and end. */
#include "firmware/apps/user/call.h"

#include <string.h>
#include <unistd.h>

extern const char locals_start[], locals_data_end[], locals_end[];

int main(int argc, char** argv);

/* Thread-local variables lie at the top of the stack, which is new and so all zeros. */
#define MAKE_LOCALS()                                                                                                  \
    __asm__ volatile("mv tp, %0"                                                                                       \
                     :                                                                                                 \
                     : "r"(memcpy(__builtin_alloca_with_align(locals_end - locals_start, 512), locals_start,           \
                                  locals_data_end - locals_start))                                                     \
                     : "memory")

_Noreturn void process_entry(int argc, char** argv) {
    MAKE_LOCALS();
    sys_exit(main(argc, argv));
}

_Noreturn void thread_entry(void (*work)(void*), void* argument) {
    MAKE_LOCALS();
    work(argument);
    console_flush();
    for (;;)
        CALL(THREAD_EXIT);
}

_Noreturn void sys_exit(int status) {
    console_flush();
    for (;;)
        CALL(EXIT, status);
}

/* For the C library's exit and abort. */
void _exit(int status) { /* NOLINT(bugprone-reserved-identifier) */
    sys_exit(status);
}
