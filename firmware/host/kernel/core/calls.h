/* What brings a thread to the kernel: system calls and faults. */
#pragma once

#include "firmware/host/kernel/core/process.h"

void serve_trap(struct thread* thread, uint64_t cause, uintptr_t address);

void console_print(struct space* space, uintptr_t text, uint64_t size);

/* The server's next CALL_SERVE returns this address of its own. */
void post_to_server(struct process* server, uintptr_t call);
