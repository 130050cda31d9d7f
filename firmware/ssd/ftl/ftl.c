#include "firmware/ssd/ftl/ftl.h"

#include "firmware/ssd/ftl/checkpoint.h"
#include "firmware/ssd/ftl/collect.h"
#include "firmware/ssd/ftl/fold.h"
#include "firmware/ssd/ftl/move.h"
#include "firmware/ssd/ftl/refresh.h"
#include "firmware/ssd/kernel/task.h"

void ftl_maintain(void) {
    static bool has_begun;
    if (!has_begun && config.cache_blocks > 0)
        task_spawn(NULL, fold_task, NULL, 0);
    if (!has_begun && config.ecc_bits > 0)
        task_spawn(NULL, patrol_task, NULL, 0);
    has_begun = true;
}

/* The page may be moved meanwhile. Its plane does this read before any later erase, but the main core may have been
 * quicker than another, and so a read that fails is tried again if the map has changed. */
struct page_state ftl_read(uint32_t logical, void* data) {
    uint32_t physical = map_lookup(logical);
    while (is_on_flash(physical)) {
        struct ssd_flash_job read;
        read.data = (uintptr_t)data;
        read.page = physical;
        read.operation = SSD_FLASH_READ | config.reads_first * SSD_FLASH_URGENT;
        const enum ssd_job_status status = flash_run(&read);
        refresh_if_weak(&read);
        struct spare spare;
        memcpy(&spare, read.spare, sizeof spare);
        if (status == SSD_JOB_OK && spare.logical == logical)
            return (struct page_state){spare.written, spare.damaged};
        physical = map_lookup(logical) != physical ? map_lookup(logical) : LOST_PAGE;
    }
    return (struct page_state){.damaged = physical == LOST_PAGE ? ALL_SECTORS : 0};
}

uint32_t ftl_batch_size(void) {
    return word_line_pages[lanes_can_cache() ? POOL_CACHE : POOL_MAIN];
}

STAGE bool ftl_write_batch(const struct batch* batch) {
    const uint32_t home = task_move(MAIN_CORE);
    checkpoint_if_due();
    const bool is_for_cache = log_stream_for(batch->count) == STREAM_CACHE && !collect_worn_out();
    const bool written = (is_for_cache || collect_make_room()) && log_append(batch);
    if (config.cache_blocks > 0)
        fold_review();
    task_move(home);
    return written;
}

bool ftl_write(uint32_t logical, const void* data, struct page_state state) {
    struct batch* batch = batch_take();
    batch_add(batch, data, (struct spare){.logical = logical, .written = state.written, .damaged = state.damaged});
    const bool written = ftl_write_batch(batch);
    batch_give_back(batch);
    return written;
}

static struct { uint32_t blocks, erases_before; } purge;

RARE bool ftl_purge(void) {
    const uint32_t failed_before = move_erases.failed;
    fold_pause();
    fold_finish();
    collect_finish();
    lanes_close_all();
    log_settle();
    purge.blocks = blocks_make_all_garbage_urgent();
    purge.erases_before = move_erases.tried;
    fold_finish();
    collect_finish();
    fold_resume();
    return move_erases.failed == failed_before && !collect_worn_out();
}

uint32_t ftl_purge_progress(uint32_t whole) {
    const uint64_t done = least(move_erases.tried - purge.erases_before, purge.blocks);
    return done == 0 ? 0 : done * whole / purge.blocks;
}

void ftl_forget_purge(void) {
    purge.blocks = 0;
}

struct ftl_health ftl_health(void) {
    /* Wear is level, so the blocks of one plane's start speak for all. */
    uint32_t erases = 0;
    for (uint32_t block = 0; block < least(block_count(), config.cache_blocks + 256); ++block)
        if (pool_of(&blocks[block]) == POOL_MAIN)
            erases = most(erases, blocks[block].erases);
    const int32_t left = blocks_spare();
    const int32_t when_new = left + (int32_t)blocks_retired();
    return (struct ftl_health){
        .spare_percent = left < 0 ? 0 : (left + 1) * 100 / (when_new + 1),
        .used_percent = least((uint64_t)erases * 100 / config.endurance, UINT8_MAX),
        .worn_out = collect_worn_out(),
    };
}
