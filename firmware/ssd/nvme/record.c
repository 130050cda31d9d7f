#include "firmware/ssd/nvme/record.h"

#include "firmware/ssd/ftl/ftl.h"
#include "firmware/ssd/kernel/task.h"

#include <string.h>

enum { FORMAT = 1 };

struct record record = {.format = FORMAT};

bool record_load(void) {
    const struct page_state state = ftl_read(ftl_record_page(), task_page());
    if (state.written)
        memcpy(&record, task_page(), sizeof record);
    return !state.damaged && record.format == FORMAT;
}

uint64_t record_ticks_on(void) {
    return record.ticks_on + read_time();
}

bool record_save(void) {
    static struct mutex saving;
    mutex_lock(&saving);
    struct record* copy = memset(task_page(), 0, SSD_PAGE_SIZE);
    *copy = record;
    copy->ticks_on = record_ticks_on();
    const bool saved = ftl_write(ftl_record_page(), copy, (struct page_state){.written = ALL_SECTORS});
    mutex_unlock(&saving);
    return saved;
}
