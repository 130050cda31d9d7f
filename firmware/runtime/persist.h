/* Making stores to persistent memory durable, with Zicbom. */
#pragma once

#include "firmware/abi/board.h"

#include <stddef.h>
#include <stdint.h>

enum { CACHE_LINE = BOARD_CACHE_LINE };

/* Starts writing back the lines that hold a range. They stay in the caches. */
static inline void cache_clean(const void* first, size_t size) {
    const uintptr_t end = (uintptr_t)first + size;
    for (uintptr_t line = (uintptr_t)first & -(uintptr_t)CACHE_LINE; line < end; line += CACHE_LINE)
        __asm__ volatile("cbo.clean (%0)" : : "r"(line) : "memory");
}

/* Likewise, and drops them. */
static inline void cache_flush(const void* first, size_t size) {
    const uintptr_t end = (uintptr_t)first + size;
    for (uintptr_t line = (uintptr_t)first & -(uintptr_t)CACHE_LINE; line < end; line += CACHE_LINE)
        __asm__ volatile("cbo.flush (%0)" : : "r"(line) : "memory");
}

/* Returns when all that was cleaned or flushed before is durable. */
static inline void persist_fence(void) {
    __asm__ volatile("fence w, w" ::: "memory");
}
