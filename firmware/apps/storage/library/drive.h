/* The first namespace, as pages. Any thread may call these; each sleeps until it is done, and fails on an error. */
#pragma once

#include "firmware/apps/storage/library/heap.h"

/* The most that one command moves. Longer transfers are split. */
enum { DRIVE_BURST_PAGES = 16 };

void drive_open(const struct services* services);

/* Fails unless the namespace has this many pages. */
void drive_require(uint64_t pages);

/* The memory is aligned to a page. */
void drive_read(uint64_t page, uint64_t count, void* memory);
void drive_write(uint64_t page, uint64_t count, const void* memory);
void drive_flush(void);
