/* Overwriting the old data that free slots still hold. */
#pragma once

#include <stdbool.h>

/* Whether a free slot holds old data that the buffer policy wants overwritten. */
bool scrub_is_wanted(void);
/* Overwrites the slot that has been free the longest, if any holds old data. */
void scrub_one(void);
/* Overwrites the slots that have stayed free since the last call, if the buffer policy wants that. */
void scrub_lingering(void);
void scrub_all(void);
/* Waits for a scrub that is under way. */
void scrub_wait(void);
