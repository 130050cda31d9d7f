#include "firmware/ssd/ftl/refresh.h"

#include "firmware/ssd/ftl/collect.h"
#include "firmware/ssd/ftl/fold.h"
#include "firmware/ssd/ftl/lanes.h"
#include "firmware/ssd/kernel/activity.h"
#include "firmware/ssd/kernel/task.h"

static bool has_begun;

RARE void refresh_block(struct block* block) {
    const uint32_t home = task_move(MAIN_CORE);
    if (has_begun && block->state != BLOCK_FREE && block->state != BLOCK_BAD) {
        block->is_decaying = true;
        if (block->state == BLOCK_OPEN)
            lanes_close(block);
        else if (block_is_closed(block))
            block_make_urgent(block);
        collect_review();
        fold_review();
    }
    task_move(home);
}

void patrol_task(void* argument) {
    (void)argument;
    const uint64_t hour = 3600UL * SSD_TIMEBASE_HZ;
    has_begun = true;
    for (;;) {
        for (const uint64_t latest = read_time() + hour; !activity_is_idle() && read_time() < latest;)
            sleep_until(activity_next_idle_check());
        for (const struct block* block = blocks; block < &blocks[block_count()]; ++block) {
            if (block->valid == 0)
                continue;
            struct ssd_flash_job read = {
                .data = (uintptr_t)task_page(), .page = first_page_of(block), .operation = SSD_FLASH_READ};
            flash_run(&read);
            refresh_if_weak(&read);
        }
        sleep_until(read_time() + 24 * hour);
    }
}
