#include "firmware/host/kernel/memory/frames.h"

#include "firmware/host/kernel/core/failure.h"
#include "firmware/host/kernel/memory/bytes.h"

static struct pool frames = {.size = PAGE_SIZE};
static uint64_t total;

void frames_start(uintptr_t first, uintptr_t end) {
    frames.next = first;
    frames.end = end;
    total = (end - first) / PAGE_SIZE;
}

uint64_t frames_total(void) {
    return total;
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
    void* frame = take_if_any(&frames);
    require(frame, ERROR_NO_MEMORY);
    return frame;
}

void* frame_take(void) {
    void* frame = frame_take_as_is();
    zero_bytes(frame, PAGE_SIZE);
    return frame;
}

void frame_give(void* frame) {
    pool_give(&frames, frame);
}

void* pool_take(struct pool* pool) {
    void* item;
    while (!(item = take_if_any(pool))) {
        pool->next = (uintptr_t)frame_take_as_is();
        pool->end = pool->next + PAGE_SIZE;
    }
    zero_bytes(item, pool->size);
    return item;
}

void pool_give(struct pool* pool, void* item) {
    *(void**)item = pool->vacant;
    pool->vacant = item;
}
