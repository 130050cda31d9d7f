/* The buffer's slots and their tags, and the index of them in DRAM.
 *
 * A slot's tag names a logical page and the sectors of it that the slot holds. No valid sector is ever overwritten: a
 * new version goes to a slot that does not hold that sector, and one atomic write of that slot's tag commits it. So a
 * page may be spread over several slots. A cut can leave a sector in two of them, but only before its write was
 * acknowledged, and so either will do. */
#pragma once

#include "firmware/ssd/buffer/shard.h"

struct slot {
    struct link link; /* in its page's list, or among the free */
    uint32_t index;
    sector_mask sectors;
    uint8_t key_slot;
    bool stale;     /* it may hold remains of old data; the tag says so too */
    bool lingering; /* it has been free and stale since the background task's last round */
    bool gathered;  /* a drain has copied it, and will free it */
};

struct buffered_page {
    struct link link; /* in `slots.by_use` unless it is draining */
    struct buffered_page* next_in_bucket;
    struct buffered_page* next_in_drain;
    struct list slots;
    uint64_t since;
    uint32_t page;
    bool draining;
    bool overdue;
};

/* Once, and then for each shard. */
void slots_start(void);
void slots_start_shard(void);
/* Reads the tags, and gives each shard the slots that have its pages, and the free ones of its own part of the buffer.
 * False if sectors were lost, and the flash cannot be told which. */
bool slots_load(void);
/* They are not if the buffer was left with pages in it by another number of cores. */
bool slots_are_shared_evenly(void);

/* Whoever reads a page's slots or changes them holds its lock. */
struct mutex* page_lock(uint32_t page);
struct buffered_page* page_find(uint32_t page);
sector_mask page_sectors(const struct buffered_page* page);

uintptr_t slot_address(const struct slot* slot);

static inline bool slot_has_data(const struct slot* slot) {
    return slot->key_slot < UNREADABLE;
}

static inline uintptr_t slot_contents(const struct slot* slot) {
    return slot_has_data(slot) ? slot_address(slot) : (uintptr_t)zero_page;
}

/* Deallocated sectors are zeros under any key, so they pass through no cipher. */
static inline enum ssd_cipher slot_cipher(const struct slot* slot, enum ssd_cipher for_data) {
    return slot_has_data(slot) ? for_data : SSD_CIPHER_NONE;
}

/* There must be a free one. */
struct slot* slot_take(void);
/* Makes `slot` the holder of some sectors of a page, and frees the slots that this leaves empty. */
void slot_commit(struct slot* slot, uint32_t page, sector_mask sectors);
/* Frees a slot that was taken and never committed. */
void slot_abandon(struct slot* slot);
/* Frees one of a page's slots, and with the last of them the page's entry. */
void slot_release(struct buffered_page* page, struct slot* slot);
/* Overwrites the stale slot that has been free the longest, which is not free meanwhile. */
void slot_scrub_one(void);

/* After the link is lost the access-control memory reads as zeros and ignores writes. Only firmware can unlock it
 * again, so if this holds after an access, it held throughout. */
static inline bool buffer_answers(void) {
    return !has_acm() || acm_status_has(SSD_ACM_MATCHED);
}
