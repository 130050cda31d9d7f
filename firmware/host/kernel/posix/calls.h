/* The system calls that glibc makes, with Linux's numbers, arguments and errors. They are a second way into the
 * processes, address spaces and files that the kernel's own calls reach. */
#pragma once

#include "firmware/host/kernel/core/process.h"
#include "firmware/host/kernel/posix/linux.h"

/* Returns the result, or minus an errno. It never fails. */
int64_t posix_call(uint64_t number, const uint64_t* arguments);

/* An argument that is an `int` has been extended by its sign. Each of these may fail. */
#define X(name, number) int64_t posix_##name(struct process* process, const uint64_t* a);
LINUX_CALLS(X)
#undef X
