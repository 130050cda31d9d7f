/* What a mad driver would do to the first drive. */
#pragma once

#include "tests/firmware/guest/bare_host.h"
#include "tests/firmware/guest/fuzz/arena.h"
#include "tests/firmware/guest/fuzz/dice.h"

/* The namespace that no command names. */
enum { WITNESS = 3 };

/* From the console, for the calling hart's dice. */
uint64_t read_seed(void);

/* In the arena, in the drive itself, or nowhere. */
uint64_t address_for_drive(void);

/* Some commands, doorbells and accesses, none of which waits for the drive. The round decides how wild they are. */
void abuse_drive(uint32_t round);
