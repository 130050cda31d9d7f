/* Where processes and threads begin, and the C library's standard streams. */
#include "firmware/apps/user/call.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

extern const char locals_start[], locals_data_end[], locals_end[];

static _Thread_local char line[120];
static _Thread_local uint32_t line_length;

int main(int argc, char** argv);

void console_flush(void) {
    if (line_length > 0)
        CALL(PRINT, line, line_length);
    line_length = 0;
}

static int put(char character, FILE* stream) {
    (void)stream;
    line[line_length++] = character;
    if (character == '\n' || line_length == sizeof line)
        console_flush();
    return (unsigned char)character;
}

static int flush(FILE* stream) {
    (void)stream;
    console_flush();
    return 0;
}

static FILE console = FDEV_SETUP_STREAM(put, NULL, flush, _FDEV_SETUP_WRITE);
FILE* const stdout = &console;
FILE* const stderr = &console;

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
