/* Asynchronous events (NVM Express 1.4, 5.2). */
#include "tests/firmware/guest/bare_host.h"

/* An event's log page, its information and its type. */
enum { BAD_DOORBELL = 0x010000, BAD_DOORBELL_VALUE = 0x010100, TEMPERATURE = 0x020101 };
enum { ABSENT_QUEUE = 9, COLD = 200, HOT = 400, UNDER = 1 << 20 };

static void request_event(void) {
    submit(ADMIN, COMMAND(NVME_ASYNC_EVENT));
}

static uint32_t next_event(void) {
    request_event();
    CHECK_EQUAL(take(ADMIN), NVME_SUCCESS);
    return last.result;
}

static bool stays_quiet(void) {
    settle();
    return !has_entry(ADMIN);
}

static uint8_t warnings(void) {
    return ((const struct nvme_health_log*)read_log(NVME_LOG_HEALTH, 4))->critical_warning;
}

TEST("event requests wait, up to the limit, and a reset frees their places") {
    const uint32_t limit = identify_controller()->aerl + 1;
    for (uint32_t round = 0; round < 2; ++round) {
        for (uint32_t count = 0; count < limit; ++count)
            request_event();
        CHECK(stays_quiet());
        CHECK_EQUAL(run(ADMIN, COMMAND(NVME_ASYNC_EVENT)), NVME_ASYNC_EVENT_LIMIT_EXCEEDED);
        disable();
        enable();
    }
}

TEST("the doorbell of a queue that does not exist is an event, kept until it is asked for") {
    ring_tail(ABSENT_QUEUE, 1);
    CHECK(stays_quiet());
    CHECK_EQUAL(next_event(), BAD_DOORBELL);
    CHECK_EQUAL(((const struct nvme_error_entry*)read_log(NVME_LOG_ERRORS, 64))->sq_id, 0xffff);
    ring_head(500, 1);
    CHECK_EQUAL(next_event(), BAD_DOORBELL);
}

TEST("a tail beyond the queue is an event, and stops that queue until it is made anew") {
    ring_tail(IO, RING_SIZE);
    CHECK_EQUAL(next_event(), BAD_DOORBELL_VALUE);
    submit(IO, FLUSH);
    settle();
    CHECK(!has_entry(IO));
    CHECK_RUNS(ADMIN, COMMAND(NVME_DELETE_SQ, .cdw10 = IO));
    CHECK_RUNS(ADMIN, create_sq_command(IO, 8, IO));
    CHECK_RUNS(IO, FLUSH);
}

TEST("acknowledging an entry that was never posted is an event") {
    ring_head(IO, 1);
    CHECK_EQUAL(next_event(), BAD_DOORBELL_VALUE);
}

TEST("a doorbell is ignored until the controller is ready") {
    disable();
    ring_tail(ADMIN, 1);
    enable();
    request_event();
    CHECK(stays_quiet());
}

TEST("a type of event is masked until its log is read without retaining it") {
    ring_tail(ABSENT_QUEUE, 1);
    next_event();
    struct nvme_command retaining = log_command(NVME_LOG_ERRORS, 64);
    retaining.cdw10 |= 1 << 15;
    CHECK_RUNS(ADMIN, retaining);
    warnings();
    request_event();
    ring_tail(ABSENT_QUEUE, 1);
    CHECK(stays_quiet());
    submit(ADMIN, log_command(NVME_LOG_ERRORS, 64));
    take(ADMIN);
    ring_tail(ABSENT_QUEUE, 1);
    take(ADMIN);
    CHECK_EQUAL(last.result, BAD_DOORBELL);
}

TEST("passing either temperature threshold is a warning and an event") {
    set_feature(NVME_FEATURE_EVENTS, NVME_WARNING_TEMPERATURE);
    set_feature(NVME_FEATURE_TEMPERATURE, COLD);
    CHECK_EQUAL(next_event(), TEMPERATURE);
    CHECK_EQUAL(warnings(), NVME_WARNING_TEMPERATURE);
    set_feature(NVME_FEATURE_TEMPERATURE, HOT);
    CHECK_EQUAL(warnings(), 0);
    set_feature(NVME_FEATURE_TEMPERATURE, UNDER | HOT);
    CHECK_EQUAL(next_event(), TEMPERATURE);
}

TEST("a warning that the host did not ask to hear of is no event") {
    request_event();
    set_feature(NVME_FEATURE_TEMPERATURE, COLD);
    CHECK(stays_quiet());
    CHECK_EQUAL(warnings(), NVME_WARNING_TEMPERATURE);
}
