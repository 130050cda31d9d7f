/* Device Self-test (NVM Express 1.4, 5.8, 5.14.1.6 and 8.11). */
#include "tests/firmware/guest/bare_host.h"

enum { SHORT = 1, EXTENDED = 2, ABORT = 0xf };
enum { PASSED, ABORTED_BY_HOST, ABORTED_BY_RESET, ABORTED_BY_FORMAT = 4, UNUSED = 0xf };

static enum nvme_status self_test(uint32_t nsid, uint32_t code) {
    return run(ADMIN, COMMAND(NVME_SELF_TEST, .nsid = nsid, .cdw10 = code));
}

static const struct nvme_self_test_log* results(void) {
    return read_log(NVME_LOG_SELF_TEST, sizeof(struct nvme_self_test_log));
}

static void check_ends(uint32_t kind, uint32_t outcome) {
    EVENTUALLY(results()->operation == 0);
    CHECK_EQUAL(results()->results[0].status, kind << 4 | outcome);
}

/* The data keep it at work for longer than a few commands take. */
static void begin(uint32_t kind) {
    for (uint32_t nsid = 1; nsid <= 3; ++nsid)
        for (uint64_t lba = 0, end = capacity(); lba < end; lba += 8192)
            write_blocks(nsid, lba, 8, 1);
    CHECK_EQUAL(self_test(NVME_ALL_NAMESPACES, kind), NVME_SUCCESS);
    CHECK_EQUAL(results()->operation, kind);
}

TEST("a self-test runs beside I/O, one at a time, and the log has the newest result first") {
    CHECK_EQUAL(results()->results[0].status, UNUSED);
    for (uint32_t kind = SHORT; kind <= EXTENDED; ++kind) {
        begin(kind);
        CHECK_EQUAL(self_test(1, SHORT), NVME_SELF_TEST_IN_PROGRESS);
        CHECK(reads_as(1, 0, 8, 1));
        check_ends(kind, PASSED);
    }
    CHECK(results()->results[1].status == SHORT << 4 && results()->results[2].status == UNUSED);
}

TEST("the host or a Format aborts a self-test, and a reset aborts only a short one") {
    begin(EXTENDED);
    CHECK_EQUAL(self_test(0, ABORT), NVME_SUCCESS);
    check_ends(EXTENDED, ABORTED_BY_HOST);
    for (uint32_t kind = SHORT; kind <= EXTENDED; ++kind) {
        begin(kind);
        disable();
        enable();
        check_ends(kind, kind == SHORT ? ABORTED_BY_RESET : PASSED);
    }
    begin(EXTENDED);
    CHECK_RUNS(ADMIN, COMMAND(NVME_FORMAT, .nsid = 2));
    CHECK_EQUAL(self_test(0, ABORT), NVME_SUCCESS);
    check_ends(EXTENDED, ABORTED_BY_FORMAT);
}

TEST("the self-test log keeps twenty results, and a bad request adds none") {
    for (uint32_t count = 0; count < NVME_SELF_TEST_RESULTS; ++count) {
        CHECK_EQUAL(self_test(0, SHORT), NVME_SUCCESS);
        check_ends(SHORT, PASSED);
    }
    CHECK_EQUAL(self_test(1000, EXTENDED), NVME_INVALID_NAMESPACE);
    CHECK_EQUAL(self_test(1, 3), NVME_INVALID_FIELD);
    for (uint32_t index = 0; index < NVME_SELF_TEST_RESULTS; ++index)
        CHECK_EQUAL(results()->results[index].status, SHORT << 4);
}
