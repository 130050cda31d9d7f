#include "firmware/ssd/nvme/timestamp.h"

#include "firmware/ssd/nvme/prp.h"

#define MILLISECONDS ((1UL << 48) - 1)
#define SET_BY_HOST (1UL << 49)

static uint64_t start;      /* the timestamp, with its attributes, */
static uint64_t started_at; /* at this time */

static void start_from(uint64_t timestamp) {
    start = timestamp;
    started_at = read_time();
}

void timestamp_reset(void) {
    start_from(0);
}

uint64_t timestamp_now(void) {
    const uint64_t elapsed = (read_time() - started_at) / (SSD_TIMEBASE_HZ / 1000);
    return (start & SET_BY_HOST) | ((start + elapsed) & MILLISECONDS);
}

/* It cannot be saved, and its default is zero. */
enum nvme_status timestamp_get(const struct command* command, enum nvme_feature_select select) {
    const uint64_t value = select == NVME_SELECT_CURRENT ? timestamp_now() : 0;
    return reply_with(command, &value, sizeof value, sizeof value);
}

enum nvme_status timestamp_set(const struct command* command) {
    uint64_t value;
    const enum nvme_status status = receive_into(command, &value, sizeof value);
    if (status == NVME_SUCCESS)
        start_from(SET_BY_HOST | (value & MILLISECONDS));
    return status;
}
