/* Refresh: a block whose pages come near what error correction can mend is rewritten while they can still be read. */
#pragma once

#include "firmware/ssd/ftl/blocks.h"

/* Any core may call it. Until the patrol has begun it does nothing, as a drive that is damaged writes nothing. */
void refresh_block(struct block* block);

static inline void refresh_if_weak(const struct ssd_flash_job* read) {
    if (5 * (read->operation >> SSD_FLASH_ERRORS_SHIFT) > 3 * config.ecc_bits)
        refresh_block(block_of(read->page));
}

/* Data that nobody reads decay too. This reads a page of each block in use, soon after power-on and then daily. */
void patrol_task(void* argument);
