/* Garbage collection. It keeps pace with the host: a collector counts each page that it has passed as room, so that the
 * host never waits for a whole block, and it rests while there is room enough. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Waits until a word line can be spared from those that collection needs. False if the flash is worn out. */
bool collect_make_room(void);
/* Starts on the blocks that have become urgent, and hastens any that decays while it is collected. */
void collect_review(void);
/* Returns when no block is being collected, and none is urgent. */
void collect_finish(void);

/* Too few good blocks are left to collect with, so the drive takes no more writes. */
bool collect_worn_out(void);
