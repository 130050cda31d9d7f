#include "firmware/ssd/ftl/map.h"

#include "firmware/ssd/ftl/ftl.h"

enum { WORD_BITS = 64 };

struct map map;

void map_start(void) {
    map.leaf_segments = leaf_segments_for(ftl_host_pages());
    map.segments = map.leaf_segments;
    while (logical_pages() > map.segments * SEGMENT_ENTRIES)
        ++map.segments;
    map.entries = dram_reserve((size_t)map.segments * SSD_PAGE_SIZE);
    map.dirty = dram_reserve(map.segments);
    map.used = dram_reserve((map.segments / WORD_BITS + 1) * sizeof *map.used);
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
    if (map.dirty[segment] == dirty)
        return;
    map.dirty_segments += dirty ? 1 : -1;
    map.dirty[segment] = dirty;
    map_set_used(segment);
}

void map_set_used(uint32_t segment) {
    map.used[segment / WORD_BITS] |= 1UL << segment % WORD_BITS;
}

uint32_t map_skip_unused(uint32_t logical, uint32_t end) {
    while (logical < end) {
        const uint32_t segment = segment_of(logical);
        const uint64_t onwards = map.used[segment / WORD_BITS] >> segment % WORD_BITS;
        if (onwards & 1)
            return logical;
        logical = (onwards ? segment + 1 : (segment / WORD_BITS + 1) * WORD_BITS) * SEGMENT_ENTRIES;
    }
    return end;
}

uint32_t map_find_owner(uint32_t physical) {
    uint32_t logical = 0;
    while (map_lookup(logical) != physical)
        ++logical;
    return logical;
}
