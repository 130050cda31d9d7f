/* Where the next page goes. A lane is an open block; lanes lie in different planes where they can. */
#pragma once

#include "firmware/ssd/ftl/blocks.h"

void lanes_start(void);

/* For recovery: goes on writing a block from its first blank page. False if every lane is in use. */
bool lanes_resume(struct block* block, uint32_t next_page);

/* In free blocks, and at the ends of open ones. */
uint32_t lanes_free_pages(void);

/* The next page of the least busy lane, or NO_PAGE. Each must be programmed at once, and then given to `lanes_done`. */
uint32_t lanes_take_page(void);
void lanes_done(uint32_t physical, bool failed);

/* Gives up the rest of every open block. */
void lanes_close_all(void);
