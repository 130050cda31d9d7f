#include "firmware/ssd/ftl/lanes.h"

struct lane {
    struct block* block; /* NULL if it has none */
    uint32_t next_page;
};

static struct lane lanes[SSD_MAX_LANES];
static uint32_t turn;
static uint32_t open_pages;
static uint8_t* lanes_in_plane;

void lanes_start(void) {
    lanes_in_plane = dram_reserve(config.planes);
}

static void attach(struct lane* lane, struct block* block, uint32_t next_page) {
    *lane = (struct lane){block, next_page};
    open_pages += config.pages_per_block - next_page;
    ++lanes_in_plane[plane_of(block)];
}

static void detach(struct lane* lane) {
    struct block* block = lane->block;
    lane->block = NULL;
    open_pages -= config.pages_per_block - lane->next_page;
    --lanes_in_plane[plane_of(block)];
    if (block->programming == 0)
        block_close(block);
}

static struct lane* lane_of(const struct block* block) {
    for (uint32_t index = 0; index < config.lanes; ++index)
        if (lanes[index].block == block)
            return &lanes[index];
    return NULL;
}

bool lanes_resume(struct block* block, uint32_t next_page) {
    struct lane* lane = lane_of(NULL);
    if (lane)
        attach(lane, block, next_page);
    return lane != NULL;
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

uint32_t lanes_take_page(void) {
    struct lane* chosen = NULL;
    for (uint32_t tried = 0; tried < config.lanes; ++tried) {
        turn = turn + 1 == config.lanes ? 0 : turn + 1;
        struct lane* lane = &lanes[turn];
        if (!lane->block && blocks_free() > 0)
            attach(lane, block_open(best_plane()), 0);
        if (lane->block && (!chosen || lane->block->programming < chosen->block->programming))
            chosen = lane;
        if (chosen && chosen->block->programming == 0)
            break;
    }
    if (!chosen)
        return NO_PAGE;
    turn = chosen - lanes;

    const uint32_t physical = first_page_of(chosen->block) + chosen->next_page++;
    ++chosen->block->programming;
    --open_pages;
    if (chosen->next_page == config.pages_per_block)
        detach(chosen);
    return physical;
}

void lanes_done(uint32_t physical, bool failed) {
    struct block* block = block_of(physical);
    struct lane* lane = lane_of(block);
    --block->programming;
    block->failed |= failed;
    if (lane && failed)
        detach(lane);
    else if (!lane && block->programming == 0)
        block_close(block);
}

void lanes_close_all(void) {
    for (uint32_t index = 0; index < config.lanes; ++index)
        if (lanes[index].block)
            detach(&lanes[index]);
}
