#include "firmware/apps/storage/library/heap.h"

#include "firmware/apps/storage/library/threads.h"

static uint8_t *top, *end;

void heap_open(const struct services* services) {
    top = services->heap;
    end = top + services->heap_size;
}

void* heap_take(uint64_t bytes, const char* purpose) {
    const uint64_t size = pages_for(bytes) * PAGE_SIZE, left = end - top;
    if (size > left)
        fail("the heap is too small: %lu KiB are needed for %s, and %lu are left; raise host.ram.size", size >> 10,
             purpose, left >> 10);
    top += size;
    return top - size;
}

void* heap_take_filled(uint64_t bytes, uint64_t word, const char* purpose) {
    uint64_t* words = heap_take(bytes, purpose);
    for (uint64_t index = 0; index * sizeof word < bytes; ++index)
        words[index] = word;
    return words;
}

void heap_release(void* block) {
    top = block;
}
