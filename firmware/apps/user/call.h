/* The inside of the user library. */
#pragma once

#include "firmware/apps/user/system.h"

#ifdef __linux__
enum { FIRST_CALL = POSIX_OWN_CALLS };
#else
enum { FIRST_CALL = 0 };
#endif

static inline int64_t system_call(enum system_call number, uint64_t first, uint64_t second, uint64_t third,
                                  uint64_t fourth) {
    register uint64_t a0 __asm__("a0") = first, a1 __asm__("a1") = second, a2 __asm__("a2") = third,
                         a3 __asm__("a3") = fourth, a7 __asm__("a7") = FIRST_CALL + number;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a3), "r"(a7) : "memory");
    return a0;
}

/* CALL(name, up to four arguments) */
#define CALL(...) CALL_WITH_FOUR(__VA_ARGS__, 0, 0, 0, 0, 0)
#define CALL_WITH_FOUR(name, a, b, c, d, ...)                                                                          \
    system_call(CALL_##name, (uint64_t)(a), (uint64_t)(b), (uint64_t)(c), (uint64_t)(d))

_Noreturn void thread_entry(void (*work)(void*), void* argument);
/* Prints what the calling thread has of a line. */
void console_flush(void);
