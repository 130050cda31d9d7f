/* Cryptographic erase. One write of the key store replaces the share and notes what is left to do, so a cut either
 * comes before all of it, or is followed by the rest. */
#pragma once

#include "firmware/ssd/security/key_store.h"

/* Gives a copy of the key store a new share. If it had none, the host's keys alone still decrypt the flash, and so that
 * is to be purged. */
void erase_draw_share(struct key_store* store);
/* Does that in the key store itself, whose secrets must not be wrapped. The buffer must be empty and scrubbed. */
void erase_replace_share(void);

/* Does what the key store says is left. To discard, the media must be closed. False if something would not erase. */
bool erase_finish(void);
