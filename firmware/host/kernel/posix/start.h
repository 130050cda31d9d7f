/* What a POSIX program finds when it begins. */
#pragma once

#include "firmware/host/kernel/core/process.h"

/* Of the first thread. It is also the default that glibc gives the others. */
enum { POSIX_STACK_SIZE = 8 << 20 };

/* Gives a process whose segments are loaded its stack, its heap and the console. Returns the stack pointer. */
uintptr_t posix_start(struct process* process, const struct user_program* program, const char* arguments);
