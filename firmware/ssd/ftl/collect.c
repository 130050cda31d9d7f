#include "firmware/ssd/ftl/collect.h"

#include "firmware/ssd/ftl/move.h"
#include "firmware/ssd/kernel/task.h"

static struct group collectors;
static uint32_t collecting; /* as `collectors.running`, less one that is choosing its successors */
static uint32_t passed;     /* pages of their blocks, which are as good as free */
static uint32_t finishing;
static struct waiters for_room, resting;

struct victim {
    struct block* block;
    bool is_urgent;
};

bool collect_worn_out(void) {
    return page_log.exhausted || blocks_spare() < 0;
}

static uint32_t room(void) {
    return lanes_free_pages() + passed;
}

static bool is_short_of_space(void) {
    return room() < config.free_blocks * config.pages_per_block;
}

/* The host may dip into the free blocks that are kept by so much for each lane, while as many collectors make that up.
 * What is left is then enough for each of them to finish its block. */
static bool host_has_room(void) {
    return room() + config.lanes * least(config.pages_per_block, SSD_MAX_WORD_LINE) >
           config.free_blocks * config.pages_per_block;
}

static bool has_work(void) {
    return is_short_of_space() || blocks_are_urgent(POOL_MAIN);
}

static void collector(void* argument) {
    const struct victim* victim = argument;
    task_set_owner(NO_OWNER);
    struct batch* batch = batch_take();
    const uint32_t first = first_page_of(victim->block), end = first + config.pages_per_block;
    uint32_t next = first;
    for (bool can_move = true; can_move && next < end;) {
        while (!victim->is_urgent && !victim->block->is_decaying && !finishing && !has_work())
            wait_on(&resting);
        const uint32_t before = next;
        can_move = move_pages(batch, &next, end, config.streams > 1 ? STREAM_COLLECTED : STREAM_HOST);
        passed += next - before;
        if (host_has_room())
            wake_all(&for_room);
    }
    batch_give_back(batch);
    move_finish(victim->block);
    passed -= next - first;
    --collecting;
    collect_review();
    wake_all(&for_room);
}

STAGE void collect_review(void) {
    const bool for_space = is_short_of_space();
    wake_all(&resting);
    while (collecting < config.lanes && !collect_worn_out() &&
           (collecting == 0 || room() >= (collecting + 1) * config.pages_per_block)) {
        const bool is_urgent = blocks_are_urgent(POOL_MAIN);
        const struct victim victim = {block_take_victim(POOL_MAIN, for_space), is_urgent};
        if (!victim.block)
            return;
        ++collecting;
        task_spawn(&collectors, collector, &victim, sizeof victim);
    }
}

STAGE static void wait_for_room(void) {
    collect_review();
    while (!host_has_room() && !collect_worn_out()) {
        if (collecting > 0)
            wait_on(&for_room);
        else
            sleep_briefly(); /* All the garbage is in blocks whose last programs are under way. */
        collect_review();
    }
}

bool collect_make_room(void) {
    if (has_work())
        wait_for_room();
    return !collect_worn_out();
}

void collect_finish(void) {
    ++finishing;
    collect_review();
    group_wait(&collectors, 0);
    --finishing;
}
