/* What the stock SSD firmware stores on flash and in the buffer's tags. The hardware knows none of it; `coffer inspect`
 * reads it. */
#pragma once

#include "firmware/abi/security.h"
#include "firmware/abi/ssd.h"

#include <assert.h>
#include <stdbool.h>

enum { MEDIA_FORMAT = 1 };

/* A bit for each sector of a page. */
typedef uint8_t sector_mask;
enum { ALL_SECTORS = 0xff };

/* The logical pages are the host's, then the copies of the drive's own record, and then, from the start of the next
 * segment of the map, the homes of the map's segments. An entry of the map is a physical page plus one, or zero. */
enum { RECORD_COPIES = 2, SEGMENT_ENTRIES = SSD_PAGE_SIZE / sizeof(uint32_t) };

static inline uint32_t leaf_segments_for(uint32_t host_pages) {
    return (host_pages + RECORD_COPIES - 1) / SEGMENT_ENTRIES + 1;
}

struct spare {
    uint64_t sequence : 48;
    uint64_t written : 8;
    uint64_t damaged : 8;
    uint64_t log_start; /* the stored map reflects every page before this sequence */
    uint64_t stamp;     /* of a segment: it reflects those of its pages that come before this sequence */
    uint32_t logical;
    uint32_t erases; /* of the block */
};
static_assert(sizeof(struct spare) == SSD_SPARE_SIZE, "the spare area");

/* In place of a key slot: the sectors are deallocated, and read as zeros under any key. */
enum { NO_DATA = 0xff };

struct slot_tag {
    uint32_t page;
    sector_mask sectors; /* none if the slot is free */
    uint8_t key_slot;
    uint8_t stale;    /* the slot may hold remains of old data */
    uint8_t hardware; /* for SSD_TAG_LOST */
};
static_assert(sizeof(struct slot_tag) == SSD_TAG_SIZE, "a tag");

/* The firmware takes a slot with any other tag for free. */
static inline bool slot_tag_is_in_use(struct slot_tag tag, uint32_t host_pages) {
    return tag.sectors && tag.page < host_pages && (tag.key_slot < SECURITY_KEY_SLOTS || tag.key_slot == NO_DATA);
}

/* The drive's own record */

struct traffic {
    uint64_t commands;
    uint64_t blocks;
};

/* In this order, as each implies the one before. */
enum namespace_state { NAMESPACE_UNALLOCATED, NAMESPACE_ALLOCATED, NAMESPACE_ATTACHED };

/* All zeros while its NSID is unallocated. */
struct namespace_entry {
    uint64_t blocks;
    uint32_t first_page;
    uint32_t serial; /* tells it from all others that the drive has had */
    enum namespace_state state;
};

struct namespace_table {
    uint32_t created; /* in the drive's life; zero until the table is first filled */
    struct namespace_entry entries[SSD_MAX_NAMESPACES];
};

struct record {
    uint32_t format; /* of all that this firmware stores, on flash and in the buffer's tags */
    uint32_t saves;  /* tells the newer copy */
    bool running;    /* not shut down since it was last enabled */
    bool enrolled;   /* the key checks are the owner's */
    uint8_t key_checks[SECURITY_KEY_SLOTS][16];

    /* For the health log. A cut loses what was counted since the record was last saved. */
    struct traffic read, written;
    uint64_t power_cycles, unsafe_shutdowns, media_errors, errors, ticks_on;

    struct namespace_table namespaces;
};
