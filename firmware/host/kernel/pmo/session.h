/* An object from attach to detach: the pages that it has loaded, and when each design works on which. All of these but
 * `session_reserve` and `session_free` need no lock, and are for the one hart that has made the object busy. */
#pragma once

#include "firmware/host/kernel/pmo/pmo.h"

/* The word for a page in `pmo->pages` is the address of its plaintext, once it has one, and these. */
enum { PAGE_IS_RESERVED = 1, PAGE_IS_LOADED = 2, PAGE_IS_TOUCHED = 4, PAGE_IS_CHANGED = 8 };

static inline uint8_t* plaintext_in(uint64_t word) {
    return (uint8_t*)(word & -(uint64_t)PAGE_SIZE);
}

/* Takes the RAM that loading a page needs. */
void session_reserve(struct pmo* pmo, uint64_t page);
void session_load(struct pmo* pmo, uint64_t page);

void session_begin(struct pmo* pmo);
/* Of the changed pages, which no process must have mapped. */
void session_psync(struct pmo* pmo);
/* Discards what was changed since. This is also the crash handler for a process that dies. */
void session_end(struct pmo* pmo);
/* Under the lock again: gives the RAM back. */
void session_free(struct pmo* pmo);
