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
};

struct block {
    struct link link;
    uint64_t sequence; /* of its last page; for recovery only */
    uint32_t erases;
    uint32_t closed_at; /* see block_age */
    uint16_t valid;
    uint16_t programming;
    uint8_t state;
    uint8_t lane; /* the last to have written to it */
    bool failed;  /* a program failed, so it is retired once its data has moved */
};

extern struct block* blocks;
extern uint64_t block_reciprocal; /* 2^64 / config.pages_per_block, rounded up */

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

void blocks_start(void);

bool page_is_valid(uint32_t physical);
void page_validate(uint32_t physical);
void page_invalidate(uint32_t physical);

/* Free blocks. Those from `first` to the end of a plane are added without being touched. */
void block_add_free(struct block* block);
void block_add_free_tail(uint32_t plane, uint32_t first);
/* An erased block does not say how worn it is, so after a restart it is given this count. */
void blocks_assume_erases(uint32_t erases);
uint32_t blocks_free(void);
uint32_t blocks_free_in(uint32_t plane);
struct block* block_open(uint32_t plane);

void block_close(struct block* block);
void block_make_urgent(struct block* block);
void blocks_make_all_garbage_urgent(void);
/* Of the closed blocks with so many valid pages, the one that has had that number longest. NULL if there is none. */
struct block* block_closed_with(uint32_t valid);
/* How many blocks have been closed since this one was, or since the power came on. */
uint32_t block_age(const struct block* block);
bool blocks_are_urgent(void);
/* An urgent block or else, if `for_space`, the policy's choice. NULL if there is neither. */
struct block* block_take_victim(bool for_space);

void block_retire(struct block* block);
uint32_t blocks_retired(void);
/* The good blocks beyond those that a full drive and its collection need. It may be negative. */
int32_t blocks_spare(void);
