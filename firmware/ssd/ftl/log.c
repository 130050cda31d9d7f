#include "firmware/ssd/ftl/log.h"

#include "firmware/ssd/kernel/print.h"
#include "firmware/ssd/kernel/task.h"

#include <string.h>

struct program {
    struct link link;
    uint64_t sequence; /* of its first page */
};

struct log page_log = {.start = 1, .next = 1};

static struct list under_way; /* in order of sequence */
static struct waiters progress;
static uint32_t fence_first, fence_end;
static uint8_t* being_written; /* a bit for each logical page; moves do not count */
static struct page_name last_program;

void log_start(void) {
    being_written = dram_reserve(logical_pages() / 8 + 1);
}

enum ssd_job_status log_read(uint32_t physical, void* data, struct spare* spare) {
    struct ssd_flash_job job;
    job.data = (uintptr_t)data;
    job.page = physical;
    job.operation = data ? SSD_FLASH_READ : SSD_FLASH_READ_SPARE;
    const enum ssd_job_status status = flash_run(&job);
    memcpy(spare, job.spare, sizeof *spare);
    return status;
}

void log_resume(void) {
    if (retained->next_sequence < page_log.next)
        return;
    page_log.next = retained->next_sequence;
    last_program = *recent_program(retained, page_log.next - 1);
}

static void set_sequence(struct spare* spare, uint64_t sequence) {
    if (spare->logical < home_of(0)) {
        spare->log_start = page_log.start;
    } else {
        spare->stamp_age = least(sequence - stamp_of(spare), (uint64_t)OLDEST_STAMP);
        spare->log_age = sequence - page_log.start;
        spare->is_relative = true;
    }
    spare->sequence = sequence;
}

enum attempt { PROGRAMMED, TRY_AGAIN, NO_ROOM };

/* Gives a page of a word line its sequence, and its name to the next. */
static void describe(struct ssd_flash_job* job, uint32_t physical, const struct batch_page* page, uint32_t erases) {
    struct spare spare = page->spare;
    const uint64_t sequence = page_log.next++;
    set_sequence(&spare, sequence);
    spare.erases = erases;
    spare.previous = last_program;
    *recent_program(retained, sequence) = last_program = (struct page_name){physical + 1, spare.logical};
    job->data = (uintptr_t)page->data;
    job->page = physical;
    memcpy(job->spare, &spare, sizeof spare);
}

RARE static void note_exhaustion(void) {
    if (!page_log.exhausted)
        print_line("worn out: no free page is left; read-only from now on");
    page_log.exhausted = true;
}

static enum attempt attempt(const struct batch* batch, enum stream stream) {
    static const struct batch_page padding = {.data = zero_page, .spare.logical = PADDING};
    const uint32_t first = lanes_take(stream);
    if (first == NO_PAGE) {
        note_exhaustion();
        return NO_ROOM;
    }
    const uint32_t size = word_line_pages[stream == STREAM_CACHE ? POOL_CACHE : POOL_MAIN];
    const uint32_t erases = block_of(first)->erases;
    struct program program = {.sequence = page_log.next};
    for (uint32_t index = 0; index < size; ++index)
        describe(&batch->list->jobs[index], first + index, index < batch->count ? &batch->pages[index] : &padding,
                 erases);
    retained->next_sequence = page_log.next;

    list_append(&under_way, &program);
    const bool failed = flash_run_list(batch->list, SSD_FLASH_PROGRAM, size) != SSD_JOB_OK;
    list_remove(&under_way, &program);

    for (uint32_t index = 0; !failed && index < batch->count; ++index) {
        const struct batch_page* page = &batch->pages[index];
        if (page->from == NO_PAGE || map_lookup(page->spare.logical) == page->from)
            map_assign(page->spare.logical, first + index);
    }
    lanes_done(first, failed);
    wake_all(&progress);
    return failed ? TRY_AGAIN : PROGRAMMED;
}

static void toggle_being_written(const struct batch* batch) {
    for (const struct batch_page* page = batch->pages; page < batch->pages + batch->count; ++page)
        being_written[page->spare.logical / 8] ^= 1 << page->spare.logical % 8;
}

bool log_append(const struct batch* batch) {
    enum attempt outcome;
    toggle_being_written(batch);
    do
        outcome = attempt(batch, log_stream_for(batch->count));
    while (outcome == TRY_AGAIN);
    toggle_being_written(batch);
    return outcome == PROGRAMMED;
}

/* A copy that began after a newer version would get the higher sequence, and win at recovery. */
static bool must_wait(uint32_t logical) {
    return (being_written[logical / 8] >> logical % 8 & 1) || (logical >= fence_first && logical < fence_end);
}

/* Returns whether the rest may go now. */
static bool drop_outdated(struct batch* batch) {
    bool may_go = true;
    uint32_t kept = 0;
    for (uint32_t index = 0; index < batch->count; ++index) {
        const struct batch_page* page = &batch->pages[index];
        if (map_lookup(page->spare.logical) != page->from)
            continue;
        may_go &= !must_wait(page->spare.logical);
        if (kept++ != index)
            batch->pages[kept - 1] = *page;
    }
    batch->count = kept;
    return may_go;
}

bool log_move(struct batch* batch, enum stream stream) {
    enum attempt outcome = TRY_AGAIN;
    while (outcome == TRY_AGAIN) {
        if (drop_outdated(batch))
            outcome = batch->count > 0 ? attempt(batch, stream) : PROGRAMMED;
        else
            wait_on(&progress);
    }
    return outcome == PROGRAMMED;
}

uint64_t log_unsettled(void) {
    const struct program* oldest = list_first(&under_way);
    return oldest ? oldest->sequence : page_log.next;
}

STAGE uint32_t* log_snapshot(struct batch* batch, uint32_t segment) {
    uint32_t* entries = memcpy(batch_room(batch), &map.entries[(size_t)segment * SEGMENT_ENTRIES], SSD_PAGE_SIZE);
    batch_add(batch, entries,
              (struct spare){.logical = home_of(segment), .written = ALL_SECTORS, .stamp = log_unsettled()});
    return entries;
}

void log_settle(void) {
    const uint64_t end = page_log.next;
    while (log_unsettled() < end)
        wait_on(&progress);
}

void log_fence(uint32_t first, uint32_t end) {
    fence_first = first;
    fence_end = end;
    wake_all(&progress);
}
