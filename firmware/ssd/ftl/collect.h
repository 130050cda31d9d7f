/* Garbage collection, wear levelling and the retirement of bad blocks. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Waits until a page can be spared from those that collection needs. False if the flash is worn out. */
bool collect_make_room(void);

/* Too few good blocks are left to collect with, so the drive takes no more writes. */
bool collect_worn_out(void);
