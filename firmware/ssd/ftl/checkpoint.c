#include "firmware/ssd/ftl/checkpoint.h"

#include "firmware/ssd/ftl/collect.h"
#include "firmware/ssd/ftl/log.h"
#include "firmware/ssd/kernel/task.h"

#include <string.h>

/* The log grows to this many pages for each that its checkpoint writes, which bounds them at 1% of all programs. */
enum { PAGES_PER_SEGMENT = 100 };

static struct mutex storing; /* for a whole checkpoint, or for one segment of a trim */
static struct group background;

/* The host goes on writing meanwhile. */
static void checkpoint_segment(void* argument) {
    const uint32_t segment = *(const uint32_t*)argument;
    if (!collect_make_room())
        return;
    map_set_dirty(segment, false);
    log_append(task_page(), log_snapshot(segment, task_page()));
}

/* Stores the dirty ones of some segments, so many at a time. */
static void checkpoint_range(uint32_t first, uint32_t end, uint32_t at_once) {
    struct group writers = {0};
    for (uint32_t segment = first; (segment = bitmap_next(&map.dirty, segment)) < end; ++segment) {
        task_spawn(&writers, checkpoint_segment, &segment, sizeof segment);
        group_wait(&writers, at_once - 1);
    }
    group_wait(&writers, 0);
}

RARE void ftl_checkpoint(void) {
    mutex_lock(&storing);
    const uint64_t start = log_unsettled(ANY_SEGMENT);
    map_set_dirty(map.segments - 1, true);
    checkpoint_range(0, map.leaf_segments, config.lanes);
    /* Above the leaves, a segment says where earlier ones went, and so must wait for them. */
    checkpoint_range(map.leaf_segments, map.segments, 1);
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
    if (background.running == 0 && length > (uint64_t)PAGES_PER_SEGMENT * (map.dirty_segments + 2))
        task_spawn(&background, checkpoint_task, NULL, 0);
}

static bool maps_any(uint32_t first, uint32_t end) {
    while (first < end && map_lookup(first) == NO_PAGE)
        ++first;
    return first < end;
}

/* The segment goes to flash before the map forgets the pages. Otherwise their blocks could be erased and written
 * again while the stored map still pointed into them. */
static bool trim_segment(uint32_t first, uint32_t end) {
    const uint32_t segment = segment_of(first);
    if (!collect_make_room()) /* before the fence, behind which collection could make none */
        return false;
    log_fence(segment);
    log_settle(segment);

    static uint32_t entries[SEGMENT_ENTRIES]; /* under `storing`; the task's own page is its caller's to use */
    const struct spare spare = log_snapshot(segment, entries);
    memset(&entries[first % SEGMENT_ENTRIES], 0, (end - first) * sizeof *entries);
    const bool stored = log_append(entries, spare);
    for (uint32_t logical = first; stored && logical < end; ++logical)
        map_assign(logical, NO_PAGE);
    log_fence(ANY_SEGMENT);
    return stored;
}

RARE bool ftl_trim(uint32_t first, uint32_t end) {
    bool trimmed = true;
    for (uint32_t next; trimmed && (first = map_skip_unused(first, end)) < end; first = next) {
        next = least(end, (segment_of(first) + 1) * SEGMENT_ENTRIES);
        mutex_lock(&storing);
        trimmed = !maps_any(first, next) || trim_segment(first, next);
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
