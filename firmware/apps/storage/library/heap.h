/* The program's RAM, handed out like a stack. It is for the main thread. */
#pragma once

#include "firmware/abi/nvme.h"
#include "firmware/host/program.h"

enum { PAGE_SIZE = NVME_PAGE_SIZE };

static inline uint64_t pages_for(uint64_t bytes) {
    return (bytes + PAGE_SIZE - 1) / PAGE_SIZE;
}

void heap_open(const struct services* services);

/* Whole pages, which hold anything. If there is no room it fails, and says what they were for. */
void* heap_take(uint64_t bytes, const char* purpose);
/* The same, with `word` in each 64 bits of the bytes that were asked for. */
void* heap_take_filled(uint64_t bytes, uint64_t word, const char* purpose);

/* Gives back a block, and all that were taken after it. */
void heap_release(void* block);
