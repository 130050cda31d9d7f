#include "firmware/ssd/ftl/checkpoint.h"

#include "firmware/ssd/ftl/collect.h"
#include "firmware/ssd/ftl/log.h"
#include "firmware/ssd/ftl/wear.h"
#include "firmware/ssd/kernel/task.h"

#include <string.h>

/* The log grows to this many pages for each that its checkpoint writes, which bounds them at 1% of all programs. */
enum { PAGES_PER_SEGMENT = 100 };

static struct mutex storing; /* for a whole checkpoint, or for one batch of a trim */
static struct group background;

/* The pages that a checkpoint has yet to store: the members of a set from `next` on, and before `end`. */
struct to_store {
    const struct bitmap* set;
    uint32_t next, end;
    void (*add)(struct batch* batch, uint32_t member);
};

static bool has_more(struct to_store* pages) {
    return (pages->next = bitmap_next(pages->set, pages->next)) < pages->end;
}

/* The host goes on writing meanwhile. */
static void store_batch(void* argument) {
    struct to_store* pages = *(struct to_store**)argument;
    if (!collect_make_room()) {
        pages->next = pages->end;
        return;
    }
    struct batch* batch = batch_take();
    while (batch->count < ftl_batch_size() && has_more(pages))
        pages->add(batch, pages->next++);
    if (batch->count > 0)
        log_append(batch);
    batch_give_back(batch);
}

static void store(struct to_store pages) {
    struct group writers = {0};
    for (struct to_store* shared = &pages; has_more(shared); group_wait(&writers, config.lanes - 1))
        task_spawn(&writers, store_batch, &shared, sizeof(struct to_store*));
    group_wait(&writers, 0);
}

static void add_segment(struct batch* batch, uint32_t segment) {
    map_set_dirty(segment, false);
    log_snapshot(batch, segment);
}

RARE void ftl_checkpoint(void) {
    mutex_lock(&storing);
    const uint64_t start = log_unsettled();
    map_set_dirty(map.segments - 1, true);
    store((struct to_store){&worn_pages, 0, worn_pages.size, wear_snapshot});
    store((struct to_store){&map.dirty, 0, map.leaf_segments, add_segment});
    /* Above the leaves, a segment says where earlier ones went, and so must wait for them. */
    for (uint32_t segment = map.leaf_segments; (segment = bitmap_next(&map.dirty, segment)) < map.segments; ++segment)
        store((struct to_store){&map.dirty, segment, segment + 1, add_segment});
    if (!collect_worn_out())
        page_log.start = start;
    mutex_unlock(&storing);
}

static void checkpoint_task(void* argument) {
    (void)argument;
    task_set_owner(NO_OWNER);
    ftl_checkpoint();
}

void checkpoint_if_due(void) {
    const uint64_t length = page_log.next - page_log.start;
    if (background.running == 0 &&
        length > (uint64_t)PAGES_PER_SEGMENT * (map.dirty_segments + 2 * config.pages_per_word_line))
        task_spawn(&background, checkpoint_task, NULL, 0);
}

static bool maps_any(uint32_t first, uint32_t end) {
    while (first < end && map_lookup(first) == NO_PAGE)
        ++first;
    return first < end;
}

static uint32_t end_of_segments(uint32_t first, uint32_t count, uint32_t end) {
    return least(end, ((uint64_t)segment_of(first) + count) * SEGMENT_ENTRIES);
}

/* The segments go to flash before the map forgets the pages. Otherwise their blocks could be erased and written
 * again while the stored map still pointed into them. */
static bool trim_segments(uint32_t first, uint32_t end) {
    if (!collect_make_room()) /* before the fence, behind which collection could make none */
        return false;
    log_fence(first - first % SEGMENT_ENTRIES, end_of_segments(end - 1, 1, UINT32_MAX));
    log_settle();

    struct batch* batch = batch_take();
    for (uint32_t from = first, to; from < end; from = to)
        if (maps_any(from, to = end_of_segments(from, 1, end)))
            memset(&log_snapshot(batch, segment_of(from))[from % SEGMENT_ENTRIES], 0, (to - from) * sizeof(uint32_t));
    const bool stored = log_append(batch);
    batch_give_back(batch);
    for (uint32_t logical = first; stored && logical < end; ++logical)
        if (map_lookup(logical) != NO_PAGE)
            map_assign(logical, NO_PAGE);
    log_fence(0, 0);
    return stored;
}

RARE bool ftl_trim(uint32_t first, uint32_t end) {
    bool trimmed = true;
    for (uint32_t next; trimmed && (first = map_skip_unused(first, end)) < end; first = next) {
        next = end_of_segments(first, ftl_batch_size(), end);
        mutex_lock(&storing);
        trimmed = !maps_any(first, next) || trim_segments(first, next);
        mutex_unlock(&storing);
    }
    checkpoint_if_due();
    return trimmed;
}

/* With nothing on flash, the log has no checkpoint before it. */
RARE bool ftl_wipe(void) {
    mutex_lock(&storing);
    map_clear();
    const bool erased = ftl_purge();
    page_log.start = 1;
    mutex_unlock(&storing);
    return erased;
}
