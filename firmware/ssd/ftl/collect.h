/* Garbage collection, wear levelling and the retirement of bad blocks. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Waits until a page can be spared from those that collection needs. False if the flash is worn out. */
bool collect_make_room(void);

/* How many more blocks may go bad before the drive stops taking writes; negative after that. */
int32_t collect_spare_blocks(void);
bool collect_worn_out(void);
