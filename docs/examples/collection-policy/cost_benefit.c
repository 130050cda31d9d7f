/* In place of the stock firmware's greedy choice: the cost-benefit rule of log-structured file systems. A block that
 * has long kept its valid pages will go on keeping them, so it is worth collecting with less garbage than a young one,
 * whose pages may yet die by themselves. */
#include "firmware/ssd/ftl/victim.h"

/* The pages that it frees, times its age, over the pages to read and write. Scaled, to stay an integer. */
static uint64_t merit(const struct block* block) {
    const uint64_t freed = config.pages_per_block - block->valid, age = block_age(block) + 1;
    return block->valid == 0 ? UINT64_MAX : (freed * age << 8) / block->valid;
}

/* One candidate for each number of valid pages keeps the choice as cheap as the greedy one. */
struct block* victim_choose(void) {
    struct block* best = NULL;
    for (uint32_t valid = 0; valid < config.pages_per_block; ++valid) {
        struct block* candidate = block_closed_with(valid);
        if (candidate && (!best || merit(candidate) > merit(best)))
            best = candidate;
    }
    return best;
}
