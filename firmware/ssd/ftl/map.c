#include "firmware/ssd/ftl/map.h"

#include "firmware/ssd/ftl/ftl.h"

struct map map;

void map_start(void) {
    map.leaf_segments = segment_of(ftl_record_page(RECORD_COPIES - 1)) + 1;
    map.segments = map.leaf_segments;
    while (logical_pages() > map.segments * SEGMENT_ENTRIES)
        ++map.segments;
    map.entries = dram_reserve((size_t)map.segments * SSD_PAGE_SIZE);
    map.dirty = dram_reserve(map.segments);
}

void map_assign(uint32_t logical, uint32_t physical) {
    if (map_lookup(logical) != NO_PAGE)
        page_invalidate(map_lookup(logical));
    if (physical != NO_PAGE)
        page_validate(physical);
    map.entries[logical] = physical + 1;
    map_set_dirty(segment_of(logical), true);
}

void map_set_dirty(uint32_t segment, bool dirty) {
    map.dirty_segments += dirty - map.dirty[segment];
    map.dirty[segment] = dirty;
}

uint32_t map_find_owner(uint32_t physical) {
    uint32_t logical = 0;
    while (map_lookup(logical) != physical)
        ++logical;
    return logical;
}
