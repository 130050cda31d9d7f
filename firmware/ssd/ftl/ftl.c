#include "firmware/ssd/ftl/ftl.h"

#include "firmware/ssd/ftl/checkpoint.h"
#include "firmware/ssd/ftl/collect.h"
#include "firmware/ssd/ftl/log.h"

struct page_state ftl_read(uint32_t logical, void* data) {
    const uint32_t physical = map_lookup(logical);
    if (!is_on_flash(physical))
        return (struct page_state){.damaged = physical == LOST_PAGE ? ALL_SECTORS : 0};
    /* The page may be moved meanwhile, but its plane does this read before any later erase. */
    struct spare spare;
    if (log_read(physical, data, &spare) != SSD_JOB_OK || spare.logical != logical)
        return (struct page_state){.damaged = ALL_SECTORS};
    return (struct page_state){spare.written, spare.damaged};
}

STAGE bool ftl_write(uint32_t logical, const void* data, struct page_state state) {
    checkpoint_if_due();
    return collect_make_room() &&
           log_append(data, (struct spare){.logical = logical, .written = state.written, .damaged = state.damaged});
}

struct ftl_health ftl_health(void) {
    /* Wear is level, so the blocks of one plane's start speak for all. */
    uint32_t erases = 0;
    for (uint32_t block = 0; block < least(block_count(), 256); ++block)
        erases = most(erases, blocks[block].erases);
    const int32_t left = blocks_spare();
    const int32_t when_new = left + (int32_t)blocks_retired();
    return (struct ftl_health){
        .spare_percent = left < 0 ? 0 : (left + 1) * 100 / (when_new + 1),
        .used_percent = least((uint64_t)erases * 100 / config.endurance, UINT8_MAX),
        .worn_out = collect_worn_out(),
    };
}
