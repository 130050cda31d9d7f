/* Random choices, and random accesses to registers. Each hart has dice of its own. */
#pragma once

#include <stdint.h>

void seed_dice(uint64_t seed);
uint64_t below(uint64_t bound);

#define ONE_OF(...) ((const uint64_t[]){__VA_ARGS__})[below(sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))]

/* Mostly small, for those pass the first checks and reach the later ones. */
uint32_t number(void);

/* Each program defines this: a place that hardware may be told to read or write, and that does not hold the program. */
uint64_t address(void);
/* Mostly `base` itself, and otherwise somewhere in the 4 KiB from there. */
uint64_t near(uint64_t base);

/* An aligned access of any size, to the register that holds `at`. */
void touch(uintptr_t at);

/* Calls `step` with interrupts masked, and abandons it if it traps. */
void survive(void (*step)(void));
