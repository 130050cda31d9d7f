/* The state of each erase block, and which of its pages are valid. */
#pragma once

#include "firmware/runtime/list.h"
#include "firmware/ssd/kernel/hardware.h"

#define NO_PAGE UINT32_MAX

enum block_state {
    BLOCK_FREE,
    BLOCK_OPEN,   /* a lane writes to it, or its last programs are under way */
    BLOCK_CLOSED, /* listed by its number of valid pages */
    BLOCK_URGENT, /* to be collected whether or not space is short */
    BLOCK_COLLECTING,
    BLOCK_BAD,
    BLOCK_CACHED, /* closed, and of the SLC cache */
};

/* The SLC cache has blocks of its own, and the others alone must be able to hold all that the drive does. */
enum pool { POOL_MAIN, POOL_CACHE, POOLS };

struct block {
    struct link link;
    uint64_t sequence; /* of its last page; for recovery only */
    uint32_t erases;
    uint32_t closed_at; /* see block_age */
    uint32_t valid;
    uint16_t programming;
    uint8_t state;
    uint8_t stream, lane; /* the last to have written to it */
    bool failed;          /* a program failed, so it is retired once its data has moved */
    bool is_decaying;     /* it has been read with many bit errors, and so is urgent once it is closed */
};

extern struct block* blocks;
extern uint64_t block_reciprocal; /* 2^64 / config.pages_per_block, rounded up */
/* A cut in the program of one page can damage the others that share its cells. So all of those are programmed in one
 * job, and none of them counts until that has ended. */
extern uint32_t word_line_pages[POOLS];

static inline uint32_t block_count(void) {
    return config.planes * config.blocks_per_plane;
}

/* A division takes seven times as long, and this is exact for any 32-bit page. */
static inline struct block* block_of(uint32_t physical) {
    return &blocks[(uint64_t)((unsigned __int128)physical * block_reciprocal >> 64)];
}

static inline uint32_t first_page_of(const struct block* block) {
    return (uint32_t)(block - blocks) * config.pages_per_block;
}

static inline uint32_t plane_of(const struct block* block) {
    return (uint32_t)(block - blocks) / config.blocks_per_plane;
}

static inline enum pool pool_of(const struct block* block) {
    return config.cache_blocks > 0 && (uint32_t)(block - blocks) % config.blocks_per_plane < config.cache_blocks;
}

/* A block of the cache uses only the first of its numbers. */
uint32_t pages_in(const struct block* block);

void blocks_start(void);

bool page_is_valid(uint32_t physical);
void page_validate(uint32_t physical);
void page_invalidate(uint32_t physical);
/* For recovery: validates the pages that these entries of the map name. False if one of them is in no
 * block that is in use, or is valid already. */
bool pages_adopt(const uint32_t* entries, uint32_t count);

/* Free blocks. Those from `first` to the end of a plane are added without being touched. */
void block_add_free(struct block* block);
void block_add_free_tail(uint32_t plane, uint32_t first);
/* For a drive that has stored no erase counts: a free block is given this one. */
void blocks_assume_erases(uint32_t erases);
uint32_t blocks_free(enum pool pool);
uint32_t blocks_free_in(enum pool pool, uint32_t plane);
struct block* block_open(enum pool pool, uint32_t plane);

void block_close(struct block* block);
static inline bool block_is_closed(const struct block* block) {
    return block->state == BLOCK_CLOSED || block->state == BLOCK_CACHED;
}
/* It must be closed. */
void block_make_urgent(struct block* block);
/* And all of the cache. Returns how many blocks that was. */
uint32_t blocks_make_all_garbage_urgent(void);
/* Of the closed blocks with so many valid pages, the one that has had that number longest. NULL if there is none. */
struct block* block_closed_with(uint32_t valid);
/* How many blocks have been closed since this one was, or since the power came on. */
uint32_t block_age(const struct block* block);
bool blocks_are_urgent(enum pool pool);
bool blocks_are_cached(void);
/* An urgent block or else, if `for_space`, the policy's choice, or the cache's oldest. NULL if there is neither. */
struct block* block_take_victim(enum pool pool, bool for_space);

void block_retire(struct block* block);
/* Not of the cache, which only grows smaller. */
uint32_t blocks_retired(void);
/* The good blocks beyond those that a full drive and its collection need. It may be negative. */
int32_t blocks_spare(void);
