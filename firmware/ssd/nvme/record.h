/* What the drive keeps about itself, beyond the host's pages. There are two copies, because losing it would lose the
 * drive: an earlier record may say that it has no owner yet. */
#pragma once

#include "firmware/abi/ssd_media.h"

extern struct record record;

/* False if it is damaged, or of another format. */
bool record_load(void);
bool record_save(void);
uint64_t record_ticks_on(void);
