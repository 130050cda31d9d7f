/* The map from logical to physical pages. It changes only when a program has ended, so it never points at a page
 * that a cut could tear, and a block with no valid page can be erased at once.
 *
 * It is stored in segments of a page each. A segment's home is a logical page whose own entry lies in a later segment,
 * except for the last, the root, which holds its own. Recovery finds the root in the log. */
#pragma once

#include "firmware/abi/ssd_media.h"
#include "firmware/ssd/ftl/bitmap.h"
#include "firmware/ssd/ftl/blocks.h"

struct map {
    uint32_t* entries;   /* a physical page plus one, so that zero is unmapped */
    struct bitmap dirty; /* the segments that have changed since they were last stored */
    struct bitmap used;  /* those loaded or changed since mounting, which may map something */
    uint32_t dirty_segments;
    uint32_t leaf_segments; /* those for the host's pages and the record */
    uint32_t segments;
};

extern struct map map;

static inline uint32_t map_lookup(uint32_t logical) {
    return map.entries[logical] - 1;
}

/* Neither NO_PAGE nor LOST_PAGE. */
static inline bool is_on_flash(uint32_t physical) {
    return physical < LOST_PAGE;
}

static inline uint32_t segment_of(uint32_t logical) {
    return logical / SEGMENT_ENTRIES;
}

static inline uint32_t home_of(uint32_t segment) {
    return map.leaf_segments * SEGMENT_ENTRIES + segment;
}

static inline bool is_home(uint32_t logical) {
    return logical - home_of(0) < map.segments;
}

/* These pages may lie beyond the root, and so beyond what is stored of the map. Each checkpoint writes them anew. */
static inline uint32_t wear_page(uint32_t index) {
    return home_of(map.segments) + index;
}

static inline uint32_t logical_pages(void) {
    return wear_page(wear_pages_for(block_count()));
}

void map_start(void);
/* `physical` may be NO_PAGE. */
void map_assign(uint32_t logical, uint32_t physical);
/* Unmaps every page. The map need not be consistent. */
void map_clear(void);
void map_set_dirty(uint32_t segment, bool dirty);
void map_set_used(uint32_t segment);
/* The first page from `logical` on, and before `end`, that is in a used segment; or else `end`. */
uint32_t map_skip_unused(uint32_t logical, uint32_t end);
/* Slow: for a page whose spare area cannot be read. */
uint32_t map_find_owner(uint32_t physical);
