/* The kernel's RAM: pages, and pools of small objects cut from them. Taking fails when there is none. */
#pragma once

#include "firmware/abi/system.h"

#include <stddef.h>

enum { PAGE_SIZE = SYSTEM_PAGE_SIZE };

static inline uint64_t pages_in(uint64_t bytes) {
    return bytes / PAGE_SIZE + (bytes % PAGE_SIZE != 0);
}

void frames_start(uintptr_t first, uintptr_t end);
uint64_t frames_total(void);
uint64_t frames_vacant(void);

void* frame_take(void); /* cleared */
void* frame_take_as_is(void);
void frame_give(void* frame);

struct pool {
    size_t size; /* a multiple of 8 */
    void* vacant;
    uintptr_t next, end; /* of what has never been used */
};

void* pool_take(struct pool* pool); /* cleared */
/* The next `pool_take` will not fail. */
void pool_reserve(struct pool* pool);
void pool_give(struct pool* pool, void* item);
