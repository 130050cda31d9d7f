#include "firmware/ssd/ftl/fold.h"

#include "firmware/ssd/ftl/collect.h"
#include "firmware/ssd/ftl/move.h"
#include "firmware/ssd/kernel/activity.h"
#include "firmware/ssd/kernel/task.h"

static struct group folders;
static uint32_t folding; /* as `folders.running`, less one that is choosing its successors */
static uint32_t pauses;
static struct waiters for_blocks;

struct fold {
    struct block* block;
    bool is_urgent;
};

static bool has_leisure(void) {
    return !pauses && activity_is_idle();
}

static void start_folders(bool at_leisure);

STAGE static void fold_block(void* argument) {
    const struct fold* fold = argument;
    task_set_owner(NO_OWNER);
    struct batch* batch = batch_take();
    uint32_t next = first_page_of(fold->block);
    const uint32_t end = next + pages_in(fold->block);
    while (next < end && (fold->is_urgent || has_leisure()) && collect_make_room() &&
           move_pages(batch, &next, end, STREAM_HOST)) {
    }
    batch_give_back(batch);
    move_finish(fold->block);
    --folding;
    start_folders(has_leisure());
}

static void start_folders(bool at_leisure) {
    while (folding < config.lanes && !collect_worn_out()) {
        const bool is_urgent = blocks_are_urgent(POOL_CACHE);
        const struct fold fold = {block_take_victim(POOL_CACHE, at_leisure), is_urgent};
        if (!fold.block)
            return;
        ++folding;
        task_spawn(&folders, fold_block, &fold, sizeof fold);
    }
}

void fold_task(void* argument) {
    (void)argument;
    while (!collect_worn_out()) {
        while (!blocks_are_cached() && folding == 0)
            wait_on(&for_blocks);
        start_folders(has_leisure());
        sleep_until(activity_next_idle_check());
    }
}

void fold_review(void) {
    if (blocks_are_urgent(POOL_CACHE))
        start_folders(false);
    if (blocks_are_cached())
        wake_all(&for_blocks);
}

void fold_pause(void) {
    ++pauses;
}

void fold_resume(void) {
    --pauses;
}

void fold_finish(void) {
    start_folders(false);
    group_wait(&folders, 0);
}
