/* Where the next word line goes. A lane is an open block. Each stream has lanes of its own, which lie in different
 * planes where they can. */
#pragma once

#include "firmware/ssd/ftl/blocks.h"

/* A drive with one stream has no lanes for the second, and one without an SLC cache none for the third. */
enum stream { STREAM_HOST, STREAM_COLLECTED, STREAM_CACHE, STREAMS };

void lanes_start(void);

/* For recovery: goes on writing a block from its first blank word line. False if every lane is in use. */
bool lanes_resume(struct block* block, uint32_t next_page);

/* In free blocks, and at the ends of open ones. The cache does not count. */
uint32_t lanes_free_pages(void);
/* Whether the cache has room in enough planes to be the faster way. Any core may ask, for a hint. */
bool lanes_can_cache(void);

/* The first page of the next word line of the stream's least busy lane, or NO_PAGE. A stream that has no room takes the
 * other's; the cache must have room. Each must be programmed at once, and then given to `lanes_done`. */
uint32_t lanes_take(enum stream stream);
void lanes_done(uint32_t physical, bool failed);

/* Gives up the rest of an open block, or of every one. */
void lanes_close(const struct block* block);
void lanes_close_all(void);
