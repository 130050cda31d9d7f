#include "firmware/ssd/nvme/record.h"

#include "firmware/ssd/ftl/ftl.h"
#include "firmware/ssd/kernel/task.h"

#include <assert.h>
#include <string.h>

static_assert(sizeof(struct record) <= SSD_PAGE_SIZE, "one program must store it all");

struct record record = {.format = MEDIA_FORMAT};

static bool knows_keys = true;

/* Retained memory is ahead of the record, unless it is newer than the drive's flash. */
static void catch_up(void) {
    uint64_t kept[sizeof record.counts / sizeof(uint64_t)], stored[sizeof record.counts / sizeof(uint64_t)];
    memcpy(kept, &retained->counts, sizeof kept);
    memcpy(stored, &record.counts, sizeof stored);
    for (size_t index = 0; index < sizeof kept / sizeof *kept; ++index)
        kept[index] = most(kept[index], stored[index]);
    memcpy(&retained->counts, kept, sizeof kept);
    retained->ticks_before = most(retained->ticks_before, record.ticks_on);
}

bool record_load(bool trusted) {
    const struct record* copy = task_page();
    bool found = false, damaged = !trusted;
    for (uint32_t index = 0; index < RECORD_COPIES; ++index) {
        const struct page_state state = ftl_read(ftl_record_page(index), task_page());
        damaged |= state.damaged;
        if (state.written && !state.damaged && copy->saves >= record.saves) {
            record = *copy;
            found = true;
        }
    }
    const bool sound = (found || !damaged) && record.format == MEDIA_FORMAT;
    if (!sound)
        record = (struct record){.format = MEDIA_FORMAT, .enrolled = true};
    knows_keys = sound;
    catch_up();
    return sound;
}

bool record_knows_keys(void) {
    return knows_keys;
}

bool record_save(void) {
    static struct mutex saving;
    mutex_lock(&saving);
    struct record* copy = memset(task_page(), 0, SSD_PAGE_SIZE);
    ++record.saves;
    *copy = record;
    copy->counts = retained->counts;
    copy->ticks_on = ticks_on();
    /* One copy is a save, as the newer wins. */
    bool saved = false;
    for (uint32_t index = 0; index < RECORD_COPIES; ++index)
        saved |= ftl_write(ftl_record_page(index), copy, (struct page_state){.written = ALL_SECTORS});
    knows_keys |= saved;
    mutex_unlock(&saving);
    return saved;
}
