/* The collection policy. It is a file of its own, so that another can be linked in its place. */
#pragma once

#include "firmware/ssd/ftl/blocks.h"

/* The closed block to collect next for its garbage, or NULL if none has any. It changes nothing. */
struct block* victim_choose(void);
