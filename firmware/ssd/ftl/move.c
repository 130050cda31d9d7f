#include "firmware/ssd/ftl/move.h"

#include "firmware/ssd/ftl/wear.h"
#include "firmware/ssd/kernel/print.h"

#include <string.h>

void (*ftl_health_changed)(void);

struct erase_counts move_erases;

static uint32_t next_valid(uint32_t physical, uint32_t end) {
    while (physical < end && !page_is_valid(physical))
        ++physical;
    return physical;
}

RARE static void add_unsound(struct batch* batch, const struct ssd_flash_job* read, struct spare spare) {
    if (is_home(spare.logical)) {
        log_snapshot(batch, spare.logical - home_of(0)); /* DRAM has the segment whole. */
    } else {
        spare.damaged = ALL_SECTORS; /* Or the new page's check would vouch for the bad bytes. */
        batch_add(batch, (const void*)read->data, spare);
    }
}

static void add_read(struct batch* batch, const struct ssd_flash_job* read) {
    const enum ssd_job_status status = status_in_list(read);
    struct spare spare;
    memcpy(&spare, read->spare, sizeof spare);
    const bool named = (status == SSD_JOB_OK || status == SSD_JOB_BAD_DATA) && spare.logical < logical_pages() &&
                       map_lookup(spare.logical) == read->page;
    if (named && status == SSD_JOB_OK)
        batch_add(batch, (const void*)read->data, spare);
    else if (page_is_valid(read->page))
        add_unsound(batch, read, named ? spare : (struct spare){.logical = map_find_owner(read->page)});
    else /* Its place is kept, as each page is staged at its own index. `log_move` leaves it out. */
        batch_add(batch, zero_page, (struct spare){0});
    batch->pages[batch->count - 1].from = read->page;
}

STAGE bool move_pages(struct batch* batch, uint32_t* next, uint32_t end, enum stream stream) {
    struct ssd_flash_job* reads = batch->list->jobs;
    uint32_t count = 0;
    for (*next = next_valid(*next, end); *next < end && count < word_line_pages[POOL_MAIN];
         *next = next_valid(*next + 1, end)) {
        reads[count].page = *next;
        reads[count].data = (uintptr_t)batch->staging[count];
        ++count;
    }
    if (count > 0)
        flash_run_list(batch->list, SSD_FLASH_READ, count);
    for (batch->count = 0; batch->count < count;)
        add_read(batch, &reads[batch->count]);
    return log_move(batch, stream);
}

RARE static void retire(struct block* block) {
    flash_run(&(struct ssd_flash_job){.page = first_page_of(block), .operation = SSD_FLASH_MARK_BAD});
    block_retire(block);
    print_line("block %u retired after a failed %s; spare blocks %d", (uint32_t)(block - blocks),
               block->failed ? "program" : "erase", blocks_spare());
    if (blocks_spare() == -1)
        print_line("worn out: too few good blocks to collect with; read-only from now on");
    ftl_health_changed();
}

void move_finish(struct block* block) {
    if (block->valid > 0) {
        block_close(block);
        return;
    }
    /* A block that is to be retired is erased too, which is quicker than to have its mark overwrite each page. */
    const bool erased =
        flash_run(&(struct ssd_flash_job){.page = first_page_of(block), .operation = SSD_FLASH_ERASE}) == SSD_JOB_OK;
    ++move_erases.tried;
    move_erases.failed += !erased;
    block->is_decaying = false;
    if (erased && !block->failed) {
        block_add_free(block);
        wear_count_erase(block);
    } else {
        retire(block);
    }
}
