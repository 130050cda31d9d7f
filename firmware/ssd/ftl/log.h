/* Programming pages in an order that recovery can rebuild: of a logical page's versions, the highest sequence wins. */
#pragma once

#include "firmware/ssd/ftl/ftl.h"
#include "firmware/ssd/ftl/map.h"

struct log {
    uint64_t start;
    uint64_t next;
    bool exhausted; /* failures have used up the last free page */
};

extern struct log page_log;

#define ANY_SEGMENT UINT32_MAX

/* For mounting, once the flash has been read: goes on after the last program that was begun, even if it is torn. */
void log_resume(void);

/* Without `data`, reads the spare area alone. */
enum ssd_job_status log_read(uint32_t physical, void* data, struct spare* spare);

/* Programs a new version of spare.logical and maps it. False if there is no page to be had. */
bool log_append(const void* data, struct spare spare);
/* Likewise, for collection. Does nothing once the page at `from` is, or is about to be, out of date. */
bool log_move(const void* data, struct spare spare, uint32_t from);

/* The lowest sequence that is not yet in the map, among a segment's pages or among all. */
uint64_t log_unsettled(uint32_t segment);
/* Copies a segment of the map, and returns the spare area to store it with. What the copy misses comes at or after its
 * stamp, so the log has it. */
struct spare log_snapshot(uint32_t segment, uint32_t* entries);
/* Waits until the programs that are under way in a segment, or in all, have ended. */
void log_settle(uint32_t segment);
/* Keeps collection from moving the pages of a segment, one at a time. ANY_SEGMENT lifts the fence. */
void log_fence(uint32_t segment);
