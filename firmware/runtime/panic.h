/* Stopping for good, with a reason that the simulator reports. For machine mode. */
#pragma once

#include "firmware/abi/panic.h"

#include <stdint.h>

/* `task` is the address of the function that the report is to name, or 0. */
static inline _Noreturn void panic(const char* reason, uintptr_t task) {
    register const char* first __asm__("a0") = reason;
    register uintptr_t second __asm__("a1") = task;
    __asm__ volatile("csrw mtvec, zero; .option push; .option norvc; ebreak; .option pop; .insn 4, %2"
                     :
                     : "r"(first), "r"(second), "i"(PANIC_MARK)
                     : "memory");
    __builtin_unreachable();
}
