/* Sv39 page tables. Each has the kernel's mappings, in pages of 1 GiB: devices, RAM and persistent memory at their
 * physical addresses, and persistent memory once more with the DF bit. */
#pragma once

#include "firmware/abi/board.h"
#include "firmware/abi/fsencr.h"
#include "firmware/host/kernel/memory/frames.h"

#include <stdbool.h>

#define PMEM_WINDOW_SIZE (64UL << 30)
#define FILE_WINDOW (BOARD_PMEM + PMEM_WINDOW_SIZE)

enum {
    PAGE_VALID = 1 << 0,
    PAGE_READ = 1 << 1,
    PAGE_WRITE = 1 << 2,
    PAGE_EXECUTE = 1 << 3,
    PAGE_USER = 1 << 4,
    PAGE_GLOBAL = 1 << 5,
    PAGE_ACCESSED = 1 << 6,
    PAGE_DIRTY = 1 << 7,
    PAGE_NUMBER_SHIFT = 10,
};

static inline uintptr_t physical_of(const void* pointer) {
    const uintptr_t address = (uintptr_t)pointer;
    return address >= FILE_WINDOW ? (address - PMEM_WINDOW_SIZE) | FSENCR_DAX_FILE : address;
}

static inline uint64_t entry_for(const void* page, uint32_t flags) {
    return physical_of(page) / PAGE_SIZE << PAGE_NUMBER_SHIFT | flags | PAGE_VALID;
}

static inline void* page_in(uint64_t entry) {
    const uintptr_t physical = (entry >> PAGE_NUMBER_SHIFT) * PAGE_SIZE;
    return (void*)(physical & FSENCR_DAX_FILE ? (physical ^ FSENCR_DAX_FILE) + PMEM_WINDOW_SIZE : physical);
}

void page_table_start(void);
uint64_t* page_table_create(void);
/* Frees the tables below the root. The root itself is never freed, as an idle hart may still be using it. */
void page_table_clear(uint64_t* root);
/* On this hart, with an empty TLB. NULL is the kernel's own. */
void page_table_enter(const uint64_t* root);

/* These take only addresses of a user's. */
uint64_t* page_table_reach(uint64_t* root, uintptr_t address);
/* Returns the first entry that is not zero from `*address` up to `end`, and moves the address there; or NULL. */
uint64_t* page_table_next(uint64_t* root, uintptr_t* address, uintptr_t end);
