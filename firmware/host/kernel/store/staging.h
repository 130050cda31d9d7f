/* Replacing a whole block so that no cut can tear it. The new contents go to a block of the hart's own first, from
 * which recovery can finish the copy. This needs no lock. */
#pragma once

#include <stdint.h>

/* Fill and persist the page, durably set the target to the block's number, and finish. */
uint8_t* staging_page(void);
uint32_t* staging_target(void);
void staging_finish(void);

void staging_recover(void);
