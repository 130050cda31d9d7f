/* Moving buffered pages to flash, and the free slots that come of it. */
#pragma once

#include "firmware/ssd/buffer/slots.h"

void drain_start_shard(void);

/* Waits its turn for free slots. They are set aside, not taken, until `drain_unclaim`. */
enum nvme_status drain_claim(uint32_t count);
void drain_unclaim(uint32_t count);

/* Starts whatever drains the buffer's state calls for, and wakes those who wait for it to change. */
void drain_review(void);

/* Returns when what the buffer now holds of a page is on flash. */
enum nvme_status drain_page(uint32_t page);
enum nvme_status drain_pages(uint32_t first, uint32_t end);

/* Keeps a range of pages from draining, and waits for those that are. An empty range lifts the fence. */
void drain_fence(uint32_t first, uint32_t end);

void drain_enable(bool enabled);
/* Not while the drive is locked or worn out. */
bool drain_is_possible(void);

/* While the drive is idle, every page is drained. Returns when all are, or it is idle no longer. */
void drain_while_idle(void);
