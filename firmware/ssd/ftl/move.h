/* Emptying a block, for garbage collection or to fold it out of the SLC cache. */
#pragma once

#include "firmware/ssd/ftl/log.h"

/* Moves a word line of a block's valid pages, from `*next` on and before `end`. That is then the next valid one, or
 * `end`. False if there is no page to be had. */
bool move_pages(struct batch* batch, uint32_t* next, uint32_t end, enum stream stream);

/* For a block that was taken as a victim. If it is empty it is erased, and then free or retired; or else it is closed
 * again. */
void move_finish(struct block* block);

/* Since power-on. */
extern struct erase_counts { uint32_t tried, failed; } move_erases;
