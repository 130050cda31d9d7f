#include "firmware/apps/storage/library/page_cache.h"

#include "firmware/apps/storage/library/drive.h"

#include <stddef.h>

#define NO_PAGE UINT64_MAX

static struct set {
    _Alignas(BOARD_CACHE_LINE) struct lock lock; /* of which page is in which frame */
    uint64_t uses;
    struct frame frames[CACHE_WAYS];
} * sets;
static uint64_t set_count;

void cache_open(uint64_t pages) {
    set_count = (pages + CACHE_WAYS - 1) / CACHE_WAYS;
    uint8_t* bytes = heap_take(set_count * CACHE_WAYS * PAGE_SIZE, "the page cache");
    sets = heap_take_filled(set_count * sizeof *sets, 0, "the page cache's table");
    for (uint64_t index = 0; index < set_count * CACHE_WAYS; ++index) {
        struct frame* frame = &sets[index / CACHE_WAYS].frames[index % CACHE_WAYS];
        frame->bytes = bytes + index * PAGE_SIZE;
        frame->page = NO_PAGE;
    }
}

static struct frame* find(struct set* set, uint64_t page) {
    for (struct frame* frame = set->frames; frame < set->frames + CACHE_WAYS; ++frame)
        if (frame->page == page)
            return frame;
    return NULL;
}

/* Pins are only added under the set's lock, so a frame that is seen without one stays so. */
static struct frame* replace(struct set* set, uint64_t page) {
    struct frame* oldest = NULL;
    for (struct frame* frame = set->frames; frame < set->frames + CACHE_WAYS; ++frame)
        if ((!oldest || frame->last_use < oldest->last_use) && __atomic_load_n(&frame->pins, __ATOMIC_ACQUIRE) == 0)
            oldest = frame;
    oldest->page = page;
    oldest->filled = false;
    return oldest;
}

/* Of the threads that miss a page together, one reads it and the others sleep on its lock. */
static void fill(struct frame* frame) {
    lock_acquire(&frame->lock);
    if (!frame->filled) {
        drive_read(frame->page, 1, frame->bytes);
        __atomic_store_n(&frame->filled, true, __ATOMIC_RELEASE);
    }
    lock_release(&frame->lock);
}

struct frame* cache_pin(uint64_t page) {
    struct set* set = &sets[page % set_count];
    lock_acquire(&set->lock);
    struct frame* frame = find(set, page);
    if (!frame)
        frame = replace(set, page);
    frame->last_use = ++set->uses;
    __atomic_fetch_add(&frame->pins, 1, __ATOMIC_RELAXED);
    lock_release(&set->lock);
    if (!__atomic_load_n(&frame->filled, __ATOMIC_ACQUIRE))
        fill(frame);
    return frame;
}

void cache_unpin(struct frame* frame) {
    __atomic_fetch_sub(&frame->pins, 1, __ATOMIC_RELEASE);
}

void cache_write_through(const struct frame* frame) {
    drive_write(frame->page, 1, frame->bytes);
}
