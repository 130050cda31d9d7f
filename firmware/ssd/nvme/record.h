/* What the drive keeps about itself, beyond the host's pages. There are two copies, because losing it would lose the
 * drive: an earlier record may say that it has no owner yet. */
#pragma once

#include "firmware/abi/ssd_media.h"

extern struct record record;

/* False if it is damaged or of another format, or is missing from a drive that is not `trusted` to be new. It is then
 * that of a drive with an owner, whose keys are not known. */
bool record_load(bool trusted);
bool record_knows_keys(void);
bool record_save(void);
