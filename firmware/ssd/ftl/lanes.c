#include "firmware/ssd/ftl/lanes.h"

#include <assert.h>

struct lane {
    struct block* block; /* NULL if it has none */
    uint32_t next_page, end_page;
};

/* A bit for each lane of a stream. */
typedef unsigned __int128 lane_set;
static_assert(SSD_MAX_LANES <= 128, "a set of lanes");

static lane_set only(uint32_t lane) {
    return (lane_set)1 << lane;
}

static uint32_t first_of(lane_set set) {
    return (uint64_t)set ? __builtin_ctzl(set) : 64 + __builtin_ctzl(set >> 64);
}

/* A lane's load is the number of programs under way in its block. Loads beyond this one count as equal. */
enum { HEAVIEST_LOAD = 15 };

struct lanes {
    lane_set vacant;                       /* those with no block */
    lane_set with_load[HEAVIEST_LOAD + 1]; /* the others */
    uint32_t turn, open, open_pages;
    enum pool pool;
    uint8_t* in_plane;
    struct lane each[SSD_MAX_LANES];
};

static struct lanes streams[STREAMS];

void lanes_start(void) {
    for (enum stream stream = 0; stream < STREAMS; ++stream) {
        const bool exists = stream == STREAM_CACHE ? config.cache_blocks > 0 : stream < config.streams;
        streams[stream].in_plane = dram_reserve(config.planes);
        streams[stream].vacant = exists ? ~(lane_set)0 >> (128 - config.lanes) : 0;
        streams[stream].pool = stream == STREAM_CACHE ? POOL_CACHE : POOL_MAIN;
    }
}

static struct lanes* lanes_of(const struct block* block) {
    return &streams[block->stream];
}

static struct lane* lane_of(const struct block* block) {
    return &lanes_of(block)->each[block->lane];
}

/* Enters a block's lane in the set for its load, or takes it out. */
static void toggle_load(struct lanes* lanes, const struct block* block) {
    lanes->with_load[least(block->programming, HEAVIEST_LOAD)] ^= only(block->lane);
}

static void change_load(struct lanes* lanes, struct block* block, int32_t change) {
    toggle_load(lanes, block);
    block->programming += change;
    toggle_load(lanes, block);
}

static void attach(struct lanes* lanes, uint32_t index, struct block* block, uint32_t skipped) {
    lanes->each[index] = (struct lane){block, first_page_of(block) + skipped, first_page_of(block) + pages_in(block)};
    block->stream = lanes - streams;
    block->lane = index;
    lanes->vacant &= ~only(index);
    toggle_load(lanes, block);
    ++lanes->open;
    lanes->open_pages += pages_in(block) - skipped;
    ++lanes->in_plane[plane_of(block)];
}

RARE static void detach(struct lane* lane) {
    struct block* block = lane->block;
    struct lanes* lanes = lanes_of(block);
    lane->block = NULL;
    lanes->vacant |= only(block->lane);
    toggle_load(lanes, block);
    --lanes->open;
    lanes->open_pages -= lane->end_page - lane->next_page;
    --lanes->in_plane[plane_of(block)];
    if (block->programming == 0)
        block_close(block);
}

/* Nothing says which stream had the block. It goes to one that has no lane in its plane yet, if there is one. */
bool lanes_resume(struct block* block, uint32_t next_page) {
    struct lanes* best = NULL;
    for (struct lanes* lanes = streams; lanes < streams + STREAMS; ++lanes)
        if (lanes->vacant && lanes->pool == pool_of(block) &&
            (!best || lanes->in_plane[plane_of(block)] < best->in_plane[plane_of(block)]))
            best = lanes;
    if (best)
        attach(best, first_of(best->vacant), block, next_page);
    return best != NULL;
}

uint32_t lanes_free_pages(void) {
    return blocks_free(POOL_MAIN) * config.pages_per_block + streams[STREAM_HOST].open_pages +
           streams[STREAM_COLLECTED].open_pages;
}

bool lanes_can_cache(void) {
    return config.cache_blocks > 0 && 2 * (streams[STREAM_CACHE].open + blocks_free(POOL_CACHE)) >= config.lanes;
}

/* Among the planes with the fewest lanes, the one with the most free blocks. */
static uint32_t best_plane(const struct lanes* lanes) {
    uint32_t best = 0;
    uint64_t best_rank = 0;
    for (uint32_t plane = 0; plane < config.planes; ++plane) {
        const uint32_t free = blocks_free_in(lanes->pool, plane);
        const uint64_t rank = (uint64_t)(SSD_MAX_LANES - lanes->in_plane[plane]) << 32 | free;
        if (free > 0 && rank > best_rank) {
            best = plane;
            best_rank = rank;
        }
    }
    return best;
}

STAGE static void open_block(struct lanes* lanes, uint32_t index) {
    attach(lanes, index, block_open(lanes->pool, best_plane(lanes)), 0);
}

/* A vacant lane counts as idle if there is a block to give it. */
static lane_set least_busy(const struct lanes* lanes) {
    lane_set found = lanes->with_load[0] | (blocks_free(lanes->pool) > 0 ? lanes->vacant : 0);
    for (uint32_t load = 1; !found && load <= HEAVIEST_LOAD; ++load)
        found = lanes->with_load[load];
    return found;
}

uint32_t lanes_take(enum stream stream) {
    struct lanes* lanes = &streams[stream];
    lane_set candidates = least_busy(lanes);
    if (!candidates)
        candidates = least_busy(lanes = &streams[stream == STREAM_HOST ? STREAM_COLLECTED : STREAM_HOST]);
    if (!candidates)
        return NO_PAGE;
    const lane_set later = candidates & ~(lane_set)1 << lanes->turn; /* They take turns. */
    lanes->turn = first_of(later ? later : candidates);
    struct lane* lane = &lanes->each[lanes->turn];
    if (!lane->block)
        open_block(lanes, lanes->turn);

    const uint32_t physical = lane->next_page, size = word_line_pages[lanes->pool];
    lane->next_page += size;
    lanes->open_pages -= size;
    change_load(lanes, lane->block, 1);
    if (lane->next_page == lane->end_page)
        detach(lane);
    return physical;
}

void lanes_done(uint32_t physical, bool failed) {
    struct block* block = block_of(physical);
    struct lane* lane = lane_of(block);
    block->failed |= failed;
    if (lane->block == block) {
        change_load(lanes_of(block), block, -1);
        if (failed)
            detach(lane);
    } else if (--block->programming == 0) {
        block_close(block);
    }
}

void lanes_close(const struct block* block) {
    if (lane_of(block)->block == block)
        detach(lane_of(block));
}

void lanes_close_all(void) {
    for (struct lanes* lanes = streams; lanes < streams + STREAMS; ++lanes)
        for (uint32_t index = 0; index < config.lanes; ++index)
            if (lanes->each[index].block)
                detach(&lanes->each[index]);
}
