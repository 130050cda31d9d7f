/* An I/O command's work, a logical page at a time. Sectors count from logical page 0. A failure goes to the command's
 * `stop`, after which no further page is begun. */
#pragma once

#include "firmware/ssd/nvme/command.h"

void pages_start(void);

/* The first failure is the command's status. */
static inline void command_note(struct command* command, enum nvme_status status) {
    if (command->stop == NVME_SUCCESS)
        command->stop = status;
}

/* The same, for a failure that a logical block is to blame for. */
void command_fail_at(struct command* command, enum nvme_status status, uint64_t lba);

static inline uint64_t sector_at(const struct command* command, uint64_t lba) {
    return command->origin + (lba << command->shift);
}

/* For Read, Write, Compare, Verify and Write Uncorrectable. Each page has a task of its own. */
void access_pages(struct command* command, uint64_t first, uint64_t end);
/* For a Read or a Write by PRPs that lies within one page, and needs neither a walk nor another task. */
void access_single_page(struct command* command, uint64_t sector, uint64_t end);
/* For Copy, whose ranges have been checked. After a failure the result is the first range that is not wholly copied. */
void copy_pages(struct command* command, const struct nvme_copy_range* ranges, uint32_t count);
/* Deallocates. */
void clear_pages(struct command* command, uint64_t sector, uint64_t end);
