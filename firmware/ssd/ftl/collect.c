#include "firmware/ssd/ftl/collect.h"

#include "firmware/ssd/ftl/lanes.h"
#include "firmware/ssd/ftl/log.h"
#include "firmware/ssd/kernel/print.h"
#include "firmware/ssd/kernel/task.h"

void (*ftl_health_changed)(void);

static struct group collectors;
static uint32_t collecting; /* as `collectors.running`, less one that is choosing its successors */
static struct waiters room;
static uint32_t wear_cursor, failed_erases;

bool collect_worn_out(void) {
    return page_log.exhausted || blocks_spare() < 0;
}

STAGE static bool move_page(uint32_t physical) {
    struct spare spare;
    const enum ssd_job_status status = log_read(physical, task_page(), &spare);
    if (!page_is_valid(physical))
        return true;
    const bool named = (status == SSD_JOB_OK || status == SSD_JOB_BAD_DATA) && spare.logical < logical_pages() &&
                       map_lookup(spare.logical) == physical;
    if (!named)
        spare = (struct spare){.logical = map_find_owner(physical)};
    if (named && status == SSD_JOB_OK)
        return log_move(task_page(), spare, physical);

    if (spare.logical >= home_of(0))
        spare = log_snapshot(spare.logical - home_of(0), task_page()); /* DRAM has the segment whole. */
    else
        spare.damaged = ALL_SECTORS; /* Or the new page's check would vouch for the bad bytes. */
    return log_move(task_page(), spare, physical);
}

/* Blocks that hold cold data are never chosen for their garbage. Each erase looks at one other block, in turn. */
static void level_wear(const struct block* erased) {
    wear_cursor = (wear_cursor + 1) % block_count();
    struct block* other = &blocks[wear_cursor];
    if (other->state == BLOCK_CLOSED && other->erases + config.wear_spread < erased->erases)
        block_make_urgent(other);
}

static void reclaim(struct block* block) {
    struct ssd_flash_job job = {.page = first_page_of(block), .operation = SSD_FLASH_ERASE};
    /* A block that is to be retired is erased too, so that no old data stays in it. */
    const bool erased = flash_run(&job) == SSD_JOB_OK;
    failed_erases += !erased;
    if (erased && !block->failed) {
        ++block->erases;
        block_add_free(block);
        level_wear(block);
    } else {
        job.operation = SSD_FLASH_MARK_BAD;
        flash_run(&job);
        block_retire(block);
        print_line("block %u retired after a failed %s; spare blocks %d", (uint32_t)(block - blocks),
                   block->failed ? "program" : "erase", blocks_spare());
        if (blocks_spare() == -1)
            print_line("worn out: too few good blocks to collect with; read-only from now on");
        ftl_health_changed();
    }
}

static void start_collectors(void);

static void collector(void* argument) {
    struct block* victim = *(struct block**)argument;
    task_set_owner(NO_OWNER);
    const uint32_t first = first_page_of(victim);
    for (uint32_t physical = first; physical < first + config.pages_per_block; ++physical)
        if (page_is_valid(physical) && !move_page(physical))
            break;
    if (victim->valid == 0)
        reclaim(victim);
    else
        block_close(victim);
    --collecting;
    start_collectors();
    wake_all(&room);
}

/* The host may dip a block for each lane below the free blocks that are kept, while as many collectors make that up. */
static bool host_has_room(void) {
    return lanes_free_pages() > (config.free_blocks - config.lanes) * config.pages_per_block;
}

static bool is_short_of_space(void) {
    return lanes_free_pages() < config.free_blocks * config.pages_per_block;
}

static void start_collectors(void) {
    const bool for_space = is_short_of_space();
    while (collecting < config.lanes && !collect_worn_out() &&
           (collecting == 0 || lanes_free_pages() >= (collecting + 1) * config.pages_per_block)) {
        struct block* victim = block_take_victim(for_space);
        if (!victim)
            return;
        ++collecting;
        task_spawn(&collectors, collector, &victim, sizeof(struct block*));
    }
}

STAGE static void wait_for_room(void) {
    start_collectors();
    while (!host_has_room() && !collect_worn_out()) {
        if (collecting > 0)
            wait_on(&room);
        else
            sleep_briefly(); /* All the garbage is in blocks whose last programs are under way. */
        start_collectors();
    }
}

bool collect_make_room(void) {
    if (is_short_of_space() || blocks_are_urgent())
        wait_for_room();
    return !collect_worn_out();
}

bool ftl_purge(void) {
    const uint32_t failed_before = failed_erases;
    group_wait(&collectors, 0);
    lanes_close_all();
    log_settle(ANY_SEGMENT);
    blocks_make_all_garbage_urgent();
    start_collectors();
    group_wait(&collectors, 0);
    return failed_erases == failed_before && !collect_worn_out();
}
