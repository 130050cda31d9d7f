/* What the stock SSD firmware stores on flash and in the buffer's tags. The hardware knows none of it; `coffer inspect`
 * reads it. */
#pragma once

#include "firmware/abi/nvme_data.h"
#include "firmware/abi/security.h"
#include "firmware/abi/ssd.h"

#include <assert.h>
#include <stdalign.h>
#include <stdbool.h>

enum { MEDIA_FORMAT = 1 };

/* A bit for each sector of a page. */
typedef uint8_t sector_mask;
enum { ALL_SECTORS = 0xff };

/* The logical pages are the host's, then the copies of the drive's own record, and then, from the start of the next
 * segment of the map, the homes of the map's segments. Last is the table of erase counts, with a word for each block.
 * An entry of the map is a physical page plus one, or zero.
 *
 * A program covers a whole word line, which is filled with padding if need be. The pages of one that was not finished
 * count for nothing, sound or not. */
enum { RECORD_COPIES = 2, SEGMENT_ENTRIES = SSD_PAGE_SIZE / sizeof(uint32_t) };

static inline uint32_t leaf_segments_for(uint32_t host_pages) {
    return (host_pages + RECORD_COPIES - 1) / SEGMENT_ENTRIES + 1;
}

/* The last of them is the root, which has its own entry. */
static inline uint32_t segments_for(uint32_t host_pages) {
    const uint32_t leaves = leaf_segments_for(host_pages);
    return leaves + (leaves + SEGMENT_ENTRIES - 2) / (SEGMENT_ENTRIES - 1);
}

static inline uint32_t wear_pages_for(uint32_t blocks) {
    return (blocks - 1) / SEGMENT_ENTRIES + 1;
}

/* In place of a logical page. */
#define PADDING UINT32_MAX

/* In place of a physical page: the part of the map that named it was damaged, so the logical page is a read error. */
#define LOST_PAGE (UINT32_MAX - 1)

/* What a program was for. It is kept apart from the page, whose own spare area may be damaged later. */
struct page_name {
    alignas(uint64_t) uint32_t entry; /* the physical page plus one, or zero if it is not known */
    uint32_t logical;
};

/* The log's start is the sequence before which the stored map reflects every page. A segment has a stamp too: it
 * reflects those of its own pages that come before that sequence. To leave room for `previous`, a segment gives both as
 * distances back from its sequence. One that does not, as from release 0.1.0, has its stamp in that place. */
struct spare {
    uint64_t sequence : 48;
    uint64_t written : 8;
    uint64_t damaged : 8;
    union {
        uint64_t log_start;
        struct {
            uint32_t log_age;
            uint32_t stamp_age : 31;
            uint32_t is_relative : 1;
        };
    };
    union {
        struct page_name previous; /* the program of the sequence before its own */
        uint64_t stamp;
    };
    uint32_t logical;
    uint32_t erases; /* of the block */
};
static_assert(sizeof(struct spare) == SSD_SPARE_SIZE, "the spare area");

/* No log is this long, so an older stamp means the same. */
enum { OLDEST_STAMP = INT32_MAX };

static inline uint64_t log_start_of(const struct spare* spare) {
    return spare->is_relative ? (uint64_t)spare->sequence - spare->log_age : spare->log_start;
}

static inline uint64_t stamp_of(const struct spare* segment) {
    return segment->is_relative ? (uint64_t)segment->sequence - segment->stamp_age : segment->stamp;
}

/* In place of a key slot: under any key, the sectors are read errors, or are deallocated and read as zeros. */
enum { UNREADABLE = 0xfe, NO_DATA = 0xff };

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
    return tag.sectors && tag.page < host_pages && (tag.key_slot < SECURITY_KEY_SLOTS || tag.key_slot >= UNREADABLE);
}

/* The drive's own record */

struct traffic {
    uint64_t commands;
    uint64_t blocks;
};

/* For the health log. Each only grows. */
struct health_counts {
    struct traffic read, written;
    uint64_t power_cycles, unsafe_shutdowns, media_errors, errors;
};

/* In this order, as each implies the one before. */
enum namespace_state { NAMESPACE_UNALLOCATED, NAMESPACE_ALLOCATED, NAMESPACE_ATTACHED };

/* All zeros while its NSID is unallocated. */
struct namespace_entry {
    uint64_t blocks; /* of 512 bytes, whatever its format */
    uint32_t first_page;
    uint32_t serial; /* tells it from all others that the drive has had */
    enum namespace_state state;
};

struct namespace_table {
    uint32_t created; /* in the drive's life; zero until the table is first filled */
    struct namespace_entry entries[SSD_MAX_NAMESPACES];
    uint8_t lba_formats[SSD_MAX_NAMESPACES];
};

struct saved_features {
    uint64_t saved; /* a bit for each value */
    uint32_t values[64];
};

struct sanitize_record {
    uint32_t state; /* enum nvme_sanitize_state */
    uint32_t command;
};

struct record {
    uint32_t format; /* of all that this firmware stores, on flash and in the buffer's tags */
    uint32_t saves;  /* tells the newer copy */
    bool running;    /* not shut down since it was last enabled */
    bool enrolled;   /* the key checks are the owner's */
    uint8_t key_checks[SECURITY_KEY_SLOTS][16];

    /* As retained memory had them when the record was saved. */
    struct health_counts counts;
    uint64_t ticks_on;

    /* In a record that ends before one of these, it is all zeros. */
    struct namespace_table namespaces;
    struct saved_features features;
    struct sanitize_record sanitize;
    uint32_t self_tests; /* how many of the results are there */
    struct nvme_self_test_result self_test_results[NVME_SELF_TEST_RESULTS];
};

/* Retained memory */

enum { RECENT_PROGRAMS = 1024 };

struct retained {
    uint64_t ticks_before; /* for which the power was on before this time; the hardware adds to it */
    /* Twice the ticks with I/O commands under way. While any is, it is odd, and lacks twice the time at which that
     * began. So one store opens or closes a period. */
    uint64_t busy;
    struct health_counts counts;
    bool wiping;   /* a damaged drive is being erased, and what is left on it must not be believed */
    bool is_blank; /* no write has begun since a sanitize ended */

    uint64_t next_sequence;
    struct page_name programs[RECENT_PROGRAMS]; /* the last that were begun, by their sequences */
};
static_assert(sizeof(struct retained) <= SSD_RETAINED_SIZE, "retained memory");

static inline struct page_name* recent_program(struct retained* memory, uint64_t sequence) {
    return &memory->programs[sequence % RECENT_PROGRAMS];
}
