#include "firmware/ssd/ftl/lanes.h"

#include <assert.h>

struct lane {
    struct block* block; /* NULL if it has none */
    uint32_t next_page;
};

/* A bit for each lane. */
typedef uint64_t lane_set;
static_assert(SSD_MAX_LANES <= 64, "a set of lanes");

/* A lane's load is the number of programs under way in its block. Loads beyond this one count as equal. */
enum { HEAVIEST_LOAD = 15 };

static struct lane lanes[SSD_MAX_LANES];
static lane_set vacant;                       /* those with no block */
static lane_set with_load[HEAVIEST_LOAD + 1]; /* the others */
static uint32_t turn;
static uint32_t open_pages;
static uint8_t* lanes_in_plane;

void lanes_start(void) {
    lanes_in_plane = dram_reserve(config.planes);
    vacant = UINT64_MAX >> (64 - config.lanes);
}

/* Enters a block's lane in the set for its load, or takes it out. */
static void toggle_load(const struct block* block) {
    with_load[least(block->programming, HEAVIEST_LOAD)] ^= 1UL << block->lane;
}

static void change_load(struct block* block, int32_t change) {
    toggle_load(block);
    block->programming += change;
    toggle_load(block);
}

static void attach(uint32_t index, struct block* block, uint32_t next_page) {
    lanes[index] = (struct lane){block, next_page};
    block->lane = index;
    vacant &= ~(1UL << index);
    toggle_load(block);
    open_pages += config.pages_per_block - next_page;
    ++lanes_in_plane[plane_of(block)];
}

RARE static void detach(struct lane* lane) {
    struct block* block = lane->block;
    lane->block = NULL;
    vacant |= 1UL << block->lane;
    toggle_load(block);
    open_pages -= config.pages_per_block - lane->next_page;
    --lanes_in_plane[plane_of(block)];
    if (block->programming == 0)
        block_close(block);
}

bool lanes_resume(struct block* block, uint32_t next_page) {
    if (!vacant)
        return false;
    attach(__builtin_ctzl(vacant), block, next_page);
    return true;
}

uint32_t lanes_free_pages(void) {
    return blocks_free() * config.pages_per_block + open_pages;
}

/* Among the planes with the fewest lanes, the one with the most free blocks. */
static uint32_t best_plane(void) {
    uint32_t best = 0;
    uint64_t best_rank = 0;
    for (uint32_t plane = 0; plane < config.planes; ++plane) {
        const uint64_t rank = (uint64_t)(SSD_MAX_LANES - lanes_in_plane[plane]) << 32 | blocks_free_in(plane);
        if (blocks_free_in(plane) > 0 && rank > best_rank) {
            best = plane;
            best_rank = rank;
        }
    }
    return best;
}

STAGE static void open_block(uint32_t index) {
    attach(index, block_open(best_plane()), 0);
}

/* A vacant lane counts as idle if there is a block to give it. */
static lane_set least_busy(void) {
    lane_set found = with_load[0] | (blocks_free() > 0 ? vacant : 0);
    for (uint32_t load = 1; !found && load <= HEAVIEST_LOAD; ++load)
        found = with_load[load];
    return found;
}

uint32_t lanes_take_page(void) {
    const lane_set candidates = least_busy();
    if (!candidates)
        return NO_PAGE;
    const lane_set later = candidates & ~1UL << turn; /* They take turns. */
    turn = __builtin_ctzl(later ? later : candidates);
    struct lane* lane = &lanes[turn];
    if (!lane->block)
        open_block(turn);

    const uint32_t physical = first_page_of(lane->block) + lane->next_page++;
    change_load(lane->block, 1);
    --open_pages;
    if (lane->next_page == config.pages_per_block)
        detach(lane);
    return physical;
}

void lanes_done(uint32_t physical, bool failed) {
    struct block* block = block_of(physical);
    struct lane* lane = &lanes[block->lane];
    block->failed |= failed;
    if (lane->block == block) {
        change_load(block, -1);
        if (failed)
            detach(lane);
    } else if (--block->programming == 0) {
        block_close(block);
    }
}

void lanes_close_all(void) {
    for (uint32_t index = 0; index < config.lanes; ++index)
        if (lanes[index].block)
            detach(&lanes[index]);
}
