#include "firmware/ssd/ftl/map.h"

#include "firmware/ssd/ftl/ftl.h"

#include <string.h>

struct map map;

void map_start(void) {
    map.leaf_segments = leaf_segments_for(ftl_host_pages());
    map.segments = segments_for(ftl_host_pages());
    const uint32_t in_memory = segment_of(logical_pages() - 1) + 1;
    map.entries = dram_reserve((size_t)in_memory * SSD_PAGE_SIZE);
    map.dirty = bitmap_reserve(in_memory);
    map.used = bitmap_reserve(in_memory);
}

void map_assign(uint32_t logical, uint32_t physical) {
    if (is_on_flash(map_lookup(logical)))
        page_invalidate(map_lookup(logical));
    if (physical != NO_PAGE)
        page_validate(physical);
    map.entries[logical] = physical + 1;
    map_set_dirty(segment_of(logical), true);
}

RARE void map_clear(void) {
    for (uint32_t segment = 0; (segment = bitmap_next(&map.used, segment)) < map.used.size; ++segment) {
        memset(&map.entries[(size_t)segment * SEGMENT_ENTRIES], 0, SSD_PAGE_SIZE);
        map_set_dirty(segment, false);
    }
    for (struct block* block = blocks; block < &blocks[block_count()]; ++block)
        for (uint32_t physical = first_page_of(block); block->valid > 0; ++physical)
            if (page_is_valid(physical))
                page_invalidate(physical);
}

void map_set_dirty(uint32_t segment, bool dirty) {
    if (bitmap_has(&map.dirty, segment) == dirty)
        return;
    map.dirty_segments += dirty ? 1 : -1;
    if (dirty)
        bitmap_add(&map.dirty, segment);
    else
        bitmap_remove(&map.dirty, segment);
    map_set_used(segment);
}

void map_set_used(uint32_t segment) {
    bitmap_add(&map.used, segment);
}

uint32_t map_skip_unused(uint32_t logical, uint32_t end) {
    const uint64_t segment = bitmap_next(&map.used, segment_of(logical));
    return least(most(logical, segment * SEGMENT_ENTRIES), end);
}

RARE uint32_t map_find_owner(uint32_t physical) {
    uint32_t logical = 0;
    while (map_lookup(logical) != physical)
        if (++logical % SEGMENT_ENTRIES == 0)
            logical = map_skip_unused(logical, logical_pages());
    return logical;
}
