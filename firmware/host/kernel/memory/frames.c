#include "firmware/host/kernel/memory/frames.h"

#include "firmware/abi/board.h"
#include "firmware/host/kernel/core/failure.h"
#include "firmware/host/kernel/memory/bytes.h"

/* In one cache line, as it passes from hart to hart. */
static struct {
    _Alignas(BOARD_CACHE_LINE) struct pool pool;
    uint64_t total, taken;
} frames = {.pool.size = PAGE_SIZE};

void frames_start(uintptr_t first, uintptr_t end) {
    frames.pool.next = first;
    frames.pool.end = end;
    frames.total = (end - first) / PAGE_SIZE;
}

uint64_t frames_total(void) {
    return frames.total;
}

uint64_t frames_vacant(void) {
    return frames.total - frames.taken;
}

static void* take_if_any(struct pool* pool) {
    void* item = pool->vacant;
    if (item) {
        pool->vacant = *(void**)item;
    } else if (pool->end - pool->next >= pool->size) {
        item = (void*)pool->next;
        pool->next += pool->size;
    }
    return item;
}

void* frame_take_as_is(void) {
    void* frame = take_if_any(&frames.pool);
    require(frame, ERROR_NO_MEMORY);
    ++frames.taken;
    return frame;
}

void* frame_take(void) {
    void* frame = frame_take_as_is();
    zero_bytes(frame, PAGE_SIZE);
    return frame;
}

void frame_give(void* frame) {
    pool_give(&frames.pool, frame);
    --frames.taken;
}

void pool_reserve(struct pool* pool) {
    if (pool->vacant || pool->end - pool->next >= pool->size)
        return;
    pool->next = (uintptr_t)frame_take_as_is();
    pool->end = pool->next + PAGE_SIZE;
}

void* pool_take(struct pool* pool) {
    pool_reserve(pool);
    void* item = take_if_any(pool);
    zero_bytes(item, pool->size);
    return item;
}

void pool_give(struct pool* pool, void* item) {
    *(void**)item = pool->vacant;
    pool->vacant = item;
}
