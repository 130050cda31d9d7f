/* Numbers on a program's command line. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* True if all of the text is a decimal number within the bounds. */
static inline bool parse_number(const char* text, uint64_t least, uint64_t most, uint64_t* number) {
    *number = 0;
    do {
        if (*text < '0' || *text > '9' || __builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, *text - '0', number))
            return false;
    } while (*++text);
    return least <= *number && *number <= most;
}
