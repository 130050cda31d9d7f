/* Programming pages in an order that recovery can rebuild: of a logical page's versions, the highest sequence wins. */
#pragma once

#include "firmware/ssd/ftl/batch.h"
#include "firmware/ssd/ftl/ftl.h"
#include "firmware/ssd/ftl/lanes.h"
#include "firmware/ssd/ftl/map.h"

struct log {
    uint64_t start;
    uint64_t next;
    bool exhausted; /* failures have used up the last free page */
};

extern struct log page_log;

void log_start(void);
/* For mounting, once the flash has been read: goes on after the last program that was begun, even if it is torn. */
void log_resume(void);

/* Without `data`, reads the spare area alone. */
enum ssd_job_status log_read(uint32_t physical, void* data, struct spare* spare);

/* Where so many new pages would go now. */
static inline enum stream log_stream_for(uint32_t pages) {
    return pages <= word_line_pages[POOL_CACHE] && lanes_can_cache() ? STREAM_CACHE : STREAM_HOST;
}

/* Programs a batch of new versions and maps them. False if there is no page to be had. */
bool log_append(const struct batch* batch);
/* Likewise, for pages that are moved. It leaves out any that is, or is about to be, out of date. */
bool log_move(struct batch* batch, enum stream stream);

/* The lowest sequence that is not yet in the map. */
uint64_t log_unsettled(void);
/* Adds a copy of a segment of the map to a batch, and returns its entries. What the copy misses comes at or after its
 * stamp, so the log has it. */
uint32_t* log_snapshot(struct batch* batch, uint32_t segment);
/* Waits until the programs that are under way have ended. */
void log_settle(void);
/* Keeps collection from moving some logical pages. An empty range lifts the fence. */
void log_fence(uint32_t first, uint32_t end);
