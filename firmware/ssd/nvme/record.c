#include "firmware/ssd/nvme/record.h"

#include "firmware/ssd/ftl/ftl.h"
#include "firmware/ssd/kernel/task.h"

#include <assert.h>
#include <string.h>

static_assert(sizeof(struct record) <= SSD_PAGE_SIZE, "one program must store it all");

struct record record = {.format = MEDIA_FORMAT};

bool record_load(void) {
    const struct record* copy = task_page();
    bool found = false, damaged = false;
    for (uint32_t index = 0; index < RECORD_COPIES; ++index) {
        const struct page_state state = ftl_read(ftl_record_page(index), task_page());
        damaged |= state.damaged;
        if (state.written && !state.damaged && copy->saves >= record.saves) {
            record = *copy;
            found = true;
        }
    }
    return (found || !damaged) && record.format == MEDIA_FORMAT;
}

uint64_t record_ticks_on(void) {
    return record.ticks_on + read_time();
}

bool record_save(void) {
    static struct mutex saving;
    mutex_lock(&saving);
    struct record* copy = memset(task_page(), 0, SSD_PAGE_SIZE);
    ++record.saves;
    *copy = record;
    copy->ticks_on = record_ticks_on();
    /* One copy is a save, as the newer wins. */
    bool saved = false;
    for (uint32_t index = 0; index < RECORD_COPIES; ++index)
        saved |= ftl_write(ftl_record_page(index), copy, (struct page_state){.written = ALL_SECTORS});
    mutex_unlock(&saving);
    return saved;
}
