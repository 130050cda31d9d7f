/* Recursion, for the tests of stacks that overflow. */
#pragma once

#include <stddef.h>

/* Takes about so many bytes of the stack, and calls `bottom` there unless it is NULL. */
__attribute__((noipa)) static int dive(size_t bytes, void (*bottom)(void)) {
    volatile char frame[112] = {1};
    if (bytes > 128)
        return dive(bytes - 128, bottom) + frame[0];
    if (bottom)
        bottom();
    return 0;
}
