#include "firmware/ssd/nvme/self_test.h"

#include "firmware/ssd/ftl/map.h"
#include "firmware/ssd/nvme/damage.h"
#include "firmware/ssd/nvme/io.h"
#include "firmware/ssd/nvme/namespaces.h"
#include "firmware/ssd/security/security.h"

enum test_kind { NO_TEST, SHORT_TEST, EXTENDED_TEST, ABORT_TEST = 0xf };
enum { KIND_SHIFT = 4, OUTCOME_MASK = 0xf };
enum { MOUNT_SEGMENT = 1, MEDIA_SEGMENT = 2 };
enum { HAS_NSID = 1 << 0, HAS_LBA = 1 << 1, HAS_STATUS = 3 << 2 };

/* So many consecutive pages are read at once. A short test reads such a batch at so many places of each namespace. */
enum { BATCH_PAGES = 16, SHORT_BATCHES = 64 };

/* A test that is under way is the record's newest entry, with no result yet and with its command's NSID. */
static struct nvme_self_test_result* const newest = record.self_test_results;
static uint32_t tests_ended; /* by which a test's task sees that its test is over */
static uint8_t percent_done;

static enum test_kind under_way(void) {
    return (newest->status & OUTCOME_MASK) == SELF_TEST_NO_RESULT ? newest->status >> KIND_SHIFT : NO_TEST;
}

/* The result's status is an outcome alone. */
static void end_with(struct nvme_self_test_result result) {
    result.status |= under_way() << KIND_SHIFT;
    result.power_on_hours = ticks_on() / SSD_TIMEBASE_HZ / 3600;
    *newest = result;
    ++tests_ended;
}

void self_test_abort(enum self_test_outcome why) {
    if (under_way())
        end_with((struct nvme_self_test_result){.status = why});
}

void self_test_reset(void) {
    if (under_way() == SHORT_TEST)
        self_test_abort(SELF_TEST_ABORTED_BY_RESET);
}

static struct nvme_self_test_result failure(uint8_t segment, enum nvme_status status) {
    return (struct nvme_self_test_result){.status = SELF_TEST_SEGMENT_FAILED,
                                          .segment = segment,
                                          .valid = HAS_STATUS,
                                          .status_type = status >> 8,
                                          .status_code = status & 0xff};
}

static void store_record(void) {
    io_enter();
    if (!damage_status())
        record_save();
    io_leave();
}

struct page_check {
    uint32_t page;
    uint64_t* first_bad; /* sector, of all the batch's */
};

/* What is bad on flash may have been written again since, and be in the buffer. Only an open drive can tell. */
static void check_page(void* argument) {
    const struct page_check* check = argument;
    const sector_mask damaged = ftl_read(check->page, task_page()).damaged;
    if (!damaged)
        return;
    struct page_access access = {.host = {.address = (uintptr_t)task_spare_page(), .is_local = true},
                                 .page = check->page,
                                 .first = __builtin_ctz(damaged)};
    access.count = SSD_SECTORS_PER_PAGE - access.first;
    if (security_refusal(false) != NVME_SUCCESS || buffer_read(&access) != NVME_SUCCESS)
        *check->first_bad = least(*check->first_bad, (uint64_t)check->page * SSD_SECTORS_PER_PAGE + access.first);
    buffer_forget_copy(task_spare_page());
}

struct test {
    uint32_t serial; /* `tests_ended` while it is under way */
    uint32_t nsid;   /* of the namespace that it has reached, */
    uint32_t offset; /* and the page within that */
};

static bool is_over(const struct test* test) {
    return tests_ended != test->serial;
}

/* Checks the namespace's next batch. False if it has no more. */
static bool check_batch(struct test* test) {
    const uint32_t pages = namespace_pages(test->nsid), origin = namespace_of(test->nsid)->first_page;
    const uint32_t first = map_skip_unused(origin + least(test->offset, pages), origin + pages);
    const uint32_t end = least(first + BATCH_PAGES, origin + pages);
    uint64_t first_bad = UINT64_MAX;
    struct group readers = {0};
    for (uint32_t page = first; page < end; ++page)
        task_spawn(&readers, check_page, &(struct page_check){page, &first_bad}, sizeof(struct page_check));
    group_wait(&readers, 0);
    if (is_over(test))
        return false;

    if (first_bad != UINT64_MAX) {
        struct nvme_self_test_result result = failure(MEDIA_SEGMENT, NVME_UNRECOVERED_READ_ERROR);
        result.valid |= HAS_NSID | HAS_LBA;
        result.nsid = test->nsid;
        result.lba = (first_bad - (uint64_t)origin * SSD_SECTORS_PER_PAGE) >> namespace_shift(test->nsid);
        end_with(result);
    }
    test->offset = first - origin + most(BATCH_PAGES, under_way() == SHORT_TEST ? pages / SHORT_BATCHES : 0);
    const uint32_t percent = (uint64_t)least(test->offset, pages - 1) * 100 / pages;
    percent_done = newest->nsid == NVME_ALL_NAMESPACES ? ((test->nsid - 1) * 100 + percent) / last_nsid() : percent;
    return test->offset < pages;
}

/* Behind the gate, so that no namespace changes meanwhile. */
static void step(struct test* test) {
    const uint32_t named = newest->nsid;
    if (security_refusal(false) == NVME_SANITIZE_IN_PROGRESS) {
        self_test_abort(SELF_TEST_ABORTED_BY_SANITIZE);
    } else if (damage_status()) {
        end_with(failure(MOUNT_SEGMENT, damage_status()));
    } else if (nsid_is_valid(named) && namespace_of(named)->state != NAMESPACE_ATTACHED) {
        self_test_abort(SELF_TEST_NAMESPACE_REMOVED);
    } else if (!nsid_is_valid(test->nsid) || test->nsid > named) {
        end_with((struct nvme_self_test_result){.status = SELF_TEST_PASSED});
    } else if (namespace_of(test->nsid)->state != NAMESPACE_ATTACHED || !check_batch(test)) {
        ++test->nsid;
        test->offset = 0;
    }
}

/* Pages that are not mapped need no wait, so without the pause the core would take no event until the test's end. */
static void test_task(void* argument) {
    struct test* test = argument;
    while (!is_over(test)) {
        io_enter();
        if (!is_over(test))
            step(test);
        io_leave();
        sleep_briefly();
    }
    store_record();
}

static void begin(void) {
    percent_done = 0;
    const struct test test = {.serial = tests_ended, .nsid = newest->nsid == NVME_ALL_NAMESPACES ? 1 : newest->nsid};
    task_spawn(NULL, test_task, &test, sizeof test);
}

void self_test_start(void) {
    self_test_reset();
    if (under_way())
        begin();
}

/* NSID 0 asks for a test of no namespace. */
enum nvme_status self_test_command(struct command* command) {
    const uint32_t nsid = command->entry->nsid, kind = command->entry->cdw10 & 0xf;
    const enum nvme_status status =
        nsid == 0 || nsid == NVME_ALL_NAMESPACES ? NVME_SUCCESS : namespace_check(nsid, NAMESPACE_ATTACHED);
    if (status != NVME_SUCCESS)
        return status;
    if (kind == ABORT_TEST) {
        self_test_abort(SELF_TEST_ABORTED_BY_HOST);
        return NVME_SUCCESS;
    }
    if (kind != SHORT_TEST && kind != EXTENDED_TEST)
        return NVME_INVALID_FIELD;
    if (under_way())
        return NVME_SELF_TEST_IN_PROGRESS;

    memmove(newest + 1, newest, sizeof record.self_test_results - sizeof *newest);
    *newest = (struct nvme_self_test_result){.status = kind << KIND_SHIFT | SELF_TEST_NO_RESULT, .nsid = nsid};
    record.self_tests = least(record.self_tests + 1, NVME_SELF_TEST_RESULTS);
    begin();
    store_record();
    return NVME_SUCCESS;
}

/* The firmware does not know the flash's times, and allows a millisecond for a batch. */
uint32_t self_test_minutes(void) {
    return ftl_host_pages() / BATCH_PAGES / (60 * 1000) + 1;
}

static uint32_t size_of_results(void) {
    return sizeof(struct nvme_self_test_log);
}

static enum nvme_status fill_results(const struct command* command, uint32_t offset, void* part) {
    (void)command, (void)offset;
    struct nvme_self_test_log* log = part;
    log->operation = under_way();
    log->percent_done = under_way() ? percent_done : 0;
    for (uint32_t index = 0, stored = under_way() != NO_TEST; index < NVME_SELF_TEST_RESULTS; ++index, ++stored)
        log->results[index] = stored < least(record.self_tests, NVME_SELF_TEST_RESULTS)
                                  ? record.self_test_results[stored]
                                  : (struct nvme_self_test_result){.status = SELF_TEST_NO_RESULT};
    return NVME_SUCCESS;
}

const struct log_page self_test_log = {NVME_LOG_SELF_TEST, size_of_results, fill_results};
