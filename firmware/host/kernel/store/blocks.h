/* The allocator of blocks: first fit, from a bitmap. No cache holds a line of a free block that bears a stamp. */
#pragma once

#include "firmware/host/kernel/store/volume.h"

/* A run that is taken or freed at once lies within one group of this many. */
enum { BLOCKS_IN_GROUP = 8 * BOARD_CACHE_LINE };

uint64_t blocks_vacant(void);
bool block_is_used(uint32_t block);
/* How many blocks there are from this one to the end of its group. */
uint32_t blocks_left_in_group(uint32_t block);

/* Finds one to `wanted` free blocks and has them made ready, outside a transaction; they are then to be taken within
 * one. Those in which `make_ready` meets damage are passed over. */
struct run blocks_find(uint64_t wanted, void (*make_ready)(void*, struct run), void* argument);
/* Makes them ordinary blocks that read as zeros. */
void blocks_clear(struct run run);
/* Comes before they are stamped: if they are then not taken, they are shredded. */
void blocks_loosen(struct run run);
void blocks_take(struct run run);

/* Frees them, commits the open transaction, and shreds them if there is an engine. Call `blocks_settle` before that
 * transaction begins. */
void blocks_free_and_commit(struct run run);
/* Shreds the loose blocks, if a cut or an error has left any. */
void blocks_settle(void);

/* For formatting: every block that may have been in use. */
void blocks_shred_all(void* nothing);
void blocks_forget(void);
