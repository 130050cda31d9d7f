#include "firmware/ssd/ftl/blocks.h"

#include "firmware/ssd/ftl/ftl.h"
#include "firmware/ssd/ftl/map.h"
#include "firmware/ssd/ftl/victim.h"

struct plane {
    struct list erased; /* oldest first, which spreads the wear over all blocks in circulation */
    uint32_t untouched; /* blocks at the plane's end that are free and on no list */
    uint32_t free;
};

struct block* blocks;
uint64_t block_reciprocal;
uint32_t word_line_pages[POOLS];

static uint64_t* valid_bits;
static struct list* by_valid;
static struct list cached; /* oldest first */
static struct {
    struct plane* planes;
    struct list urgent;
    uint32_t free, pages_in_block;
} pools[POOLS];
static uint32_t retired_blocks, assumed_erases, closings;
static int32_t spare_blocks;

void blocks_start(void) {
    block_reciprocal = UINT64_MAX / config.pages_per_block + 1;
    word_line_pages[POOL_MAIN] = config.pages_per_word_line;
    word_line_pages[POOL_CACHE] = config.pages_per_program;
    pools[POOL_MAIN].pages_in_block = config.pages_per_block;
    pools[POOL_CACHE].pages_in_block = config.pages_per_block / config.pages_per_word_line * config.pages_per_program;
    spare_blocks = (int32_t)(block_count() - config.planes * config.cache_blocks -
                             ssd_blocks_filled(ftl_host_pages(), config.pages_per_block, config.pages_per_word_line) -
                             ssd_blocks_to_collect(config.free_blocks, config.streams * config.lanes));
    blocks = dram_reserve(block_count() * sizeof *blocks);
    valid_bits = dram_reserve((size_t)block_count() * config.pages_per_block / 8 + sizeof *valid_bits);
    for (enum pool pool = 0; pool < POOLS; ++pool)
        pools[pool].planes = dram_reserve(config.planes * sizeof(struct plane));
    by_valid = dram_reserve((config.pages_per_block + 1) * sizeof *by_valid);
}

uint32_t pages_in(const struct block* block) {
    return pools[pool_of(block)].pages_in_block;
}

bool page_is_valid(uint32_t physical) {
    return valid_bits[physical / 64] >> physical % 64 & 1;
}

void page_validate(uint32_t physical) {
    valid_bits[physical / 64] |= 1UL << physical % 64;
    ++block_of(physical)->valid;
}

/* A full drive has billions of entries, so all that the loop needs is kept in registers. */
STAGE bool pages_adopt(const uint32_t* entries, uint32_t count) {
    const uint64_t pages = (uint64_t)block_count() * config.pages_per_block, reciprocal = block_reciprocal;
    struct block* const table = blocks;
    uint64_t* const bits = valid_bits;
    for (const uint32_t* entry = entries; entry < entries + count; ++entry) {
        const uint64_t physical = *entry - 1UL;
        if (physical >= pages) {
            if (is_on_flash(physical))
                return false;
            continue;
        }
        struct block* block = &table[(uint64_t)((unsigned __int128)physical * reciprocal >> 64)];
        const uint64_t word = bits[physical / 64], bit = 1UL << physical % 64;
        if ((word & bit) || block->state == BLOCK_FREE || block->state == BLOCK_BAD)
            return false;
        bits[physical / 64] = word | bit;
        ++block->valid;
    }
    return true;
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
    struct plane* plane = &pools[pool_of(block)].planes[plane_of(block)];
    block->state = BLOCK_FREE;
    list_append(&plane->erased, block);
    ++plane->free;
    ++pools[pool_of(block)].free;
}

void block_add_free_tail(uint32_t plane, uint32_t first) {
    while (first < plane * config.blocks_per_plane + config.cache_blocks)
        block_add_free(&blocks[first++]);
    const uint32_t count = (plane + 1) * config.blocks_per_plane - first;
    pools[POOL_MAIN].planes[plane].untouched = count;
    pools[POOL_MAIN].planes[plane].free += count;
    pools[POOL_MAIN].free += count;
}

void blocks_assume_erases(uint32_t erases) {
    assumed_erases = erases;
}

uint32_t blocks_free(enum pool pool) {
    return pools[pool].free;
}

uint32_t blocks_free_in(enum pool pool, uint32_t plane) {
    return pools[pool].planes[plane].free;
}

struct block* block_open(enum pool pool, uint32_t plane) {
    struct plane* from = &pools[pool].planes[plane];
    struct block* block = from->untouched > 0 ? &blocks[(plane + 1) * config.blocks_per_plane - from->untouched--]
                                              : list_pop(&from->erased);
    if (block->erases == 0)
        block->erases = assumed_erases;
    block->state = BLOCK_OPEN;
    --from->free;
    --pools[pool].free;
    return block;
}

static struct list* list_of_closed(const struct block* block) {
    return block->state == BLOCK_CACHED ? &cached : &by_valid[block->valid];
}

void block_close(struct block* block) {
    block->state = pool_of(block) == POOL_CACHE ? BLOCK_CACHED : BLOCK_CLOSED;
    block->closed_at = ++closings;
    list_append(list_of_closed(block), block);
    if (block->failed || block->is_decaying)
        block_make_urgent(block);
}

void block_make_urgent(struct block* block) {
    list_remove(list_of_closed(block), block);
    list_append(&pools[pool_of(block)].urgent, block);
    block->state = BLOCK_URGENT;
}

uint32_t blocks_make_all_garbage_urgent(void) {
    uint32_t count = 0;
    for (; blocks_are_cached(); ++count)
        block_make_urgent(list_first(&cached));
    for (uint32_t valid = 0; valid < config.pages_per_block; ++valid)
        for (; !list_is_empty(&by_valid[valid]); ++count)
            block_make_urgent(list_first(&by_valid[valid]));
    return count;
}

struct block* block_closed_with(uint32_t valid) {
    return list_is_empty(&by_valid[valid]) ? NULL : list_first(&by_valid[valid]);
}

uint32_t block_age(const struct block* block) {
    return closings - block->closed_at;
}

bool blocks_are_urgent(enum pool pool) {
    return !list_is_empty(&pools[pool].urgent);
}

bool blocks_are_cached(void) {
    return !list_is_empty(&cached);
}

struct block* block_take_victim(enum pool pool, bool for_space) {
    struct block* victim = list_pop(&pools[pool].urgent);
    if (!victim && for_space && (victim = pool == POOL_MAIN ? victim_choose() : list_first(&cached)) != NULL)
        list_remove(list_of_closed(victim), victim);
    if (victim)
        victim->state = BLOCK_COLLECTING;
    return victim;
}

void block_retire(struct block* block) {
    block->state = BLOCK_BAD;
    if (pool_of(block) == POOL_MAIN) {
        ++retired_blocks;
        --spare_blocks;
    }
}

uint32_t blocks_retired(void) {
    return retired_blocks;
}

int32_t blocks_spare(void) {
    return spare_blocks;
}
