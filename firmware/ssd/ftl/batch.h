/* Pages that go to flash in one program, with room to stage them. A batch is at most a word line. */
#pragma once

#include "firmware/ssd/ftl/blocks.h"

struct batch_page {
    const void* data;
    struct spare spare;
    uint32_t from; /* for a move, the version that it must still replace when it lands; or else NO_PAGE */
};

struct batch {
    struct batch* next_unused;
    uint32_t count;
    struct batch_page* pages;
    uint8_t (*staging)[SSD_PAGE_SIZE];
    struct flash_list* list;
};

/* An empty one. It is given back on the core that it was taken on. */
struct batch* batch_take(void);
void batch_give_back(struct batch* batch);

/* Adds a new version of `spare.logical`. */
static inline void batch_add(struct batch* batch, const void* data, struct spare spare) {
    batch->pages[batch->count++] = (struct batch_page){data, spare, NO_PAGE};
}

/* Where the next page to be added can be put together. */
static inline void* batch_room(const struct batch* batch) {
    return batch->staging[batch->count];
}
