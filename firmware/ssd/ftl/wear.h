/* Erase counts, and wear levelling. A block in use has its count in each spare area. A free one has lost it, so each
 * checkpoint stores a table of them. */
#pragma once

#include "firmware/ssd/ftl/batch.h"
#include "firmware/ssd/ftl/bitmap.h"

/* The pages of the table that have any count. */
extern struct bitmap worn_pages;

/* For mounting, with the map loaded. False if the drive has stored no table. */
bool wear_load(void);
void wear_snapshot(struct batch* batch, uint32_t index);

void wear_count_erase(struct block* block);
