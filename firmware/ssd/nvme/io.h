/* The NVM command set (6), and the gate that keeps it out while the lock or a namespace changes. */
#pragma once

#include "firmware/ssd/nvme/command.h"

/* The source ranges of one Copy, which fill a page. */
enum { COPY_RANGE_LIMIT = NVME_PAGE_SIZE / sizeof(struct nvme_copy_range) };

/* Waits for the I/O commands under way, and keeps later ones waiting until `io_resume`. */
void io_pause(void);
void io_resume(void);
/* Around other work on the flash that a pause must wait for, and keep out, as it does an I/O command. */
void io_enter(void);
void io_leave(void);
