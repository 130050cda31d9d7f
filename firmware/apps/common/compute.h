/* What the compute programs share. Each is a fixed amount of work, for timing the simulator against others, and boots
 * on QEMU's `virt` too. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The program's work. It returns a digest of its results, which is printed with the number of instructions taken. */
uint64_t compute(void);

/* Ends the program with a failure unless a result is right. */
void expect(bool holds, const char* what);

static inline uint64_t digest_with(uint64_t digest, uint64_t result) {
    return digest * 31 + result;
}

/* Marsaglia's xorshift, with one sequence for each source file. */
static inline uint64_t next_random(void) {
    static uint64_t state = 1;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}
