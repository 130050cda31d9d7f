/* The floating-point unit, which the kernel itself never computes with. It is off for a thread until that first uses
 * it, and only from then on does the thread have registers to load and save. */
#pragma once

#include <stdint.h>

struct fpu_state {
    uint64_t f[32];
    uint64_t fcsr;
};

/* Both take from RAM, and so may fail. The first is all zeros; the second is a copy of the calling thread's state. */
struct fpu_state* fpu_create(void);
struct fpu_state* fpu_copy(struct fpu_state* own);
void fpu_destroy(struct fpu_state* state);

/* When a thread comes to a hart, and when it leaves. Leaving saves the registers only if they have changed. */
void fpu_enter(const struct fpu_state* state);
void fpu_leave(struct fpu_state* state);
void fpu_turn_off(void);
