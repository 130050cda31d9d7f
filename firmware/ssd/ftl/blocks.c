#include "firmware/ssd/ftl/blocks.h"

#include "firmware/ssd/ftl/ftl.h"
#include "firmware/ssd/ftl/victim.h"

struct plane {
    struct list erased; /* oldest first, which spreads the wear over all blocks in circulation */
    uint32_t untouched; /* blocks at the plane's end that are free and on no list */
    uint32_t free;
};

struct block* blocks;
uint64_t block_reciprocal;

static uint64_t* valid_bits;
static struct plane* planes;
static struct list* by_valid;
static struct list urgent;
static uint32_t free_blocks, retired_blocks, assumed_erases, closings;
static int32_t spare_blocks;

void blocks_start(void) {
    block_reciprocal = UINT64_MAX / config.pages_per_block + 1;
    spare_blocks = (int32_t)(block_count() - ssd_blocks_filled(ftl_host_pages(), config.pages_per_block, 1) -
                             ssd_blocks_to_collect(config.free_blocks, config.lanes));
    blocks = dram_reserve(block_count() * sizeof *blocks);
    valid_bits = dram_reserve((size_t)block_count() * config.pages_per_block / 8 + sizeof *valid_bits);
    planes = dram_reserve(config.planes * sizeof *planes);
    by_valid = dram_reserve((config.pages_per_block + 1) * sizeof *by_valid);
}

bool page_is_valid(uint32_t physical) {
    return valid_bits[physical / 64] >> physical % 64 & 1;
}

void page_validate(uint32_t physical) {
    valid_bits[physical / 64] |= 1UL << physical % 64;
    ++block_of(physical)->valid;
}

void page_invalidate(uint32_t physical) {
    struct block* block = block_of(physical);
    valid_bits[physical / 64] &= ~(1UL << physical % 64);
    if (block->state == BLOCK_CLOSED) {
        list_remove(&by_valid[block->valid], block);
        list_append(&by_valid[block->valid - 1], block);
    }
    --block->valid;
}

void block_add_free(struct block* block) {
    struct plane* plane = &planes[plane_of(block)];
    block->state = BLOCK_FREE;
    list_append(&plane->erased, block);
    ++plane->free;
    ++free_blocks;
}

void block_add_free_tail(uint32_t plane, uint32_t first) {
    const uint32_t count = (plane + 1) * config.blocks_per_plane - first;
    planes[plane].untouched = count;
    planes[plane].free += count;
    free_blocks += count;
}

void blocks_assume_erases(uint32_t erases) {
    assumed_erases = erases;
}

uint32_t blocks_free(void) {
    return free_blocks;
}

uint32_t blocks_free_in(uint32_t plane) {
    return planes[plane].free;
}

struct block* block_open(uint32_t plane) {
    struct plane* from = &planes[plane];
    struct block* block = from->untouched > 0 ? &blocks[(plane + 1) * config.blocks_per_plane - from->untouched--]
                                              : list_pop(&from->erased);
    if (block->erases == 0)
        block->erases = assumed_erases;
    block->state = BLOCK_OPEN;
    --from->free;
    --free_blocks;
    return block;
}

void block_close(struct block* block) {
    block->state = BLOCK_CLOSED;
    block->closed_at = ++closings;
    list_append(&by_valid[block->valid], block);
    if (block->failed)
        block_make_urgent(block);
}

void block_make_urgent(struct block* block) {
    list_remove(&by_valid[block->valid], block);
    list_append(&urgent, block);
    block->state = BLOCK_URGENT;
}

void blocks_make_all_garbage_urgent(void) {
    for (uint32_t valid = 0; valid < config.pages_per_block; ++valid)
        while (!list_is_empty(&by_valid[valid]))
            block_make_urgent(list_first(&by_valid[valid]));
}

struct block* block_closed_with(uint32_t valid) {
    return list_is_empty(&by_valid[valid]) ? NULL : list_first(&by_valid[valid]);
}

uint32_t block_age(const struct block* block) {
    return closings - block->closed_at;
}

bool blocks_are_urgent(void) {
    return !list_is_empty(&urgent);
}

struct block* block_take_victim(bool for_space) {
    struct block* victim = list_pop(&urgent);
    if (!victim && for_space && (victim = victim_choose()) != NULL)
        list_remove(&by_valid[victim->valid], victim);
    if (victim)
        victim->state = BLOCK_COLLECTING;
    return victim;
}

void block_retire(struct block* block) {
    block->state = BLOCK_BAD;
    ++retired_blocks;
    --spare_blocks;
}

uint32_t blocks_retired(void) {
    return retired_blocks;
}

int32_t blocks_spare(void) {
    return spare_blocks;
}
