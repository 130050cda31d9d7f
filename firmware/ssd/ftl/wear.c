#include "firmware/ssd/ftl/wear.h"

#include "firmware/ssd/ftl/log.h"
#include "firmware/ssd/kernel/task.h"

struct bitmap worn_pages;

static uint32_t blocks_in_page(uint32_t index) {
    return least(SEGMENT_ENTRIES, block_count() - index * SEGMENT_ENTRIES);
}

bool wear_load(void) {
    const uint32_t* counts = task_page();
    bool found = false;
    worn_pages = bitmap_reserve(wear_pages_for(block_count()));
    for (uint32_t index = 0; index < worn_pages.size; ++index) {
        if (map_lookup(wear_page(index)) == NO_PAGE)
            continue;
        bitmap_add(&worn_pages, index);
        if (ftl_read(wear_page(index), task_page()).damaged)
            continue;
        found = true;
        struct block* first = &blocks[(size_t)index * SEGMENT_ENTRIES];
        for (uint32_t each = 0; each < blocks_in_page(index); ++each)
            if (first[each].state == BLOCK_FREE)
                first[each].erases = counts[each];
    }
    return found;
}

/* A count is read only if its block is found free, so one that is in use will have been erased once more. */
void wear_snapshot(struct batch* batch, uint32_t index) {
    uint32_t* counts = memset(batch_room(batch), 0, SSD_PAGE_SIZE);
    const struct block* first = &blocks[(size_t)index * SEGMENT_ENTRIES];
    for (uint32_t each = 0; each < blocks_in_page(index); ++each)
        counts[each] = first[each].erases + (first[each].state != BLOCK_FREE);
    batch_add(batch, counts, (struct spare){.logical = wear_page(index), .written = ALL_SECTORS});
}

/* Blocks that hold cold data are never chosen for their garbage. Each erase looks at one other block, in turn. */
void wear_count_erase(struct block* block) {
    static uint32_t cursor;
    ++block->erases;
    bitmap_add(&worn_pages, (block - blocks) / SEGMENT_ENTRIES);
    if (pool_of(block) == POOL_CACHE)
        return;
    cursor = (cursor + 1) % block_count();
    struct block* other = &blocks[cursor];
    if (other->state == BLOCK_CLOSED && other->erases + config.wear_spread < block->erases)
        block_make_urgent(other);
}
