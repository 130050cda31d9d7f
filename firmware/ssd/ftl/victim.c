#include "firmware/ssd/ftl/victim.h"

/* Greedy: the block with the fewest valid pages. */
struct block* victim_choose(void) {
    struct block* victim = NULL;
    for (uint32_t valid = 0; !victim && valid < config.pages_per_block; ++valid)
        victim = block_closed_with(valid);
    return victim;
}
