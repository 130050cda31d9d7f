/* Compare, Verify, Copy, Write Uncorrectable and blocks of 4 KiB (NVM Command Set 1.0, 3.2). What Identify does not
 * offer must be refused. */
#include "tests/firmware/guest/bare_host.h"

enum { OVERLAPPING_IO_RANGE = 0x187 };

static struct nvme_copy_range* const sources = (struct nvme_copy_range*)data;

static bool offers(uint16_t capability, uint8_t opcode) {
    const bool offered = identify_controller()->oncs & capability;
    CHECK_EQUAL(run(IO, COMMAND(opcode, .nsid = 1, .cdw11 = UINT32_MAX)) != NVME_INVALID_OPCODE, offered);
    return offered;
}

static uint64_t failed_lba(void) {
    return ((const struct nvme_error_entry*)read_log(NVME_LOG_ERRORS, sizeof(struct nvme_error_entry)))->lba;
}

static struct nvme_copy_range source(uint64_t lba, uint32_t blocks) {
    return (struct nvme_copy_range){.lba = lba, .blocks = blocks - 1};
}

static enum nvme_status copy_to(uint64_t lba, uint32_t ranges) {
    return run(IO, block_command(NVME_COPY, lba, ranges));
}

static bool holds_copy(uint64_t lba, uint64_t from, uint32_t blocks, uint32_t version) {
    CHECK_RUNS(IO, block_command(NVME_READ, lba, blocks));
    return holds_blocks(data, from, blocks, version);
}

/* It drains the buffer. */
static void restart(void) {
    put(NVME_CC, ENABLED | NVME_CC_SHUTDOWN_NORMAL);
    EVENTUALLY(get(NVME_CSTS) & NVME_CSTS_SHUT_DOWN);
    disable();
    enable();
}

TEST("Compare finds one wrong bit, in the buffer or on flash, and names its block") {
    if (!offers(NVME_ONCS_COMPARE, NVME_COMPARE))
        return;
    write_blocks(1, 5, 14, 1);
    for (uint32_t round = 0; round < 2; ++round, restart()) {
        fill_blocks(data, 5, 14, 1);
        CHECK_RUNS(IO, block_command(NVME_COMPARE, 5, 14));
        CHECK_RUNS(IO, block_command(NVME_COMPARE, 5, 1));
        data[10 * NVME_BLOCK_SIZE - 1] ^= 1;
        CHECK_EQUAL(run(IO, block_command(NVME_COMPARE, 5, 14)), NVME_COMPARE_FAILURE);
        CHECK_EQUAL(failed_lba(), 14);
    }
    CHECK(reads_as(1, 5, 14, 1));
}

TEST("Verify moves no data, and is not bound by the largest transfer") {
    if (!offers(NVME_ONCS_VERIFY, NVME_VERIFY))
        return;
    const uint64_t end = capacity();
    write_blocks(1, 0, 16, 2);
    fill_blocks(data, 0, 16, 3);
    CHECK_RUNS(IO, block_command(NVME_VERIFY, 0, 10000));
    CHECK(holds_blocks(data, 0, 16, 3));
    CHECK_EQUAL(run(IO, block_command(NVME_VERIFY, end - 1, 2)), NVME_LBA_OUT_OF_RANGE);
}

TEST("after Write Uncorrectable its blocks, and no others, fail every kind of read until they are written") {
    if (!offers(NVME_ONCS_WRITE_UNCORRECTABLE, NVME_WRITE_UNCORRECTABLE))
        return;
    write_blocks(1, 0, 32, 4);
    CHECK_RUNS(IO, block_command(NVME_WRITE_UNCORRECTABLE, 6, 13));
    for (uint32_t round = 0; round < 2; ++round, restart()) {
        static const uint8_t opcodes[] = {NVME_READ, NVME_VERIFY, NVME_COMPARE};
        for (uint32_t index = 0; index < COUNT(opcodes); ++index) {
            CHECK_EQUAL(run(IO, block_command(opcodes[index], 2, 16)), NVME_UNRECOVERED_READ_ERROR);
            CHECK_EQUAL(failed_lba(), 6);
        }
        sources[0] = source(18, 4);
        CHECK_EQUAL(copy_to(100, 1), NVME_UNRECOVERED_READ_ERROR);
        CHECK_EQUAL(failed_lba(), 18);
        CHECK(reads_as(1, 0, 6, 4) && reads_as(1, 19, 13, 4));
    }
    write_blocks(1, 6, 10, 5);
    CHECK_RUNS(IO, block_command(NVME_WRITE_ZEROES, 16, 3));
    CHECK(reads_as(1, 6, 10, 5) && reads_as(1, 16, 3, 0));
}

TEST("Copy joins ranges of any alignment, from the buffer, the flash and nowhere") {
    if (!offers(NVME_ONCS_COPY, NVME_COPY))
        return;
    write_blocks(1, 0, 40, 6);
    write_blocks(1, 200, 40, 7);
    CHECK_RUNS(IO, block_command(NVME_WRITE_ZEROES, 48, 8));
    restart();
    write_blocks(1, 30, 10, 8);
    sources[0] = source(3, 16);
    sources[1] = source(50, 2);
    sources[2] = source(27, 9);
    CHECK_EQUAL(copy_to(205, 3), NVME_SUCCESS);
    CHECK(holds_copy(205, 3, 16, 6) && holds_copy(221, 0, 2, 0) && holds_copy(223, 27, 3, 6) &&
          holds_copy(226, 30, 6, 8));
    CHECK(reads_as(1, 200, 5, 7) && reads_as(1, 232, 8, 7));
}

TEST("Copy takes as many ranges and blocks as Identify says, and copies nothing if any range is bad") {
    if (!offers(NVME_ONCS_COPY, NVME_COPY))
        return;
    const struct nvme_namespace_data* space = identify(NVME_IDENTIFY_NAMESPACE, 1);
    const uint32_t ranges = space->msrc + 1, longest = space->mcl, end = space->nsze;
    write_blocks(1, 0, ranges, 9);
    for (uint32_t index = 0; index <= ranges; ++index)
        sources[index] = source(ranges - 1 - index % ranges, 1);
    CHECK_EQUAL(copy_to(1000, ranges + 1), NVME_SIZE_LIMIT_EXCEEDED);
    CHECK_EQUAL(copy_to(1000, ranges), NVME_SUCCESS);

    sources[1] = source(2000, longest);
    CHECK_EQUAL(copy_to(0, 2), NVME_SIZE_LIMIT_EXCEEDED);
    sources[1] = source(end - 1, 2);
    CHECK_EQUAL(copy_to(0, 2), NVME_LBA_OUT_OF_RANGE);
    sources[1] = source(2, 2);
    CHECK_EQUAL(copy_to(0, 2), OVERLAPPING_IO_RANGE);
    CHECK_EQUAL(copy_to(end - 2, 2), NVME_LBA_OUT_OF_RANGE);
    CHECK_EQUAL(run(IO, COMMAND(NVME_COPY, .nsid = 1, .cdw12 = 1 << 8)), NVME_INVALID_FIELD);
    CHECK(reads_as(1, 0, ranges, 9));
    for (uint32_t index = 0; index < ranges; ++index)
        CHECK(holds_copy(1000 + index, ranges - 1 - index, 1, 9));
}

TEST("a Format to blocks of 4 KiB changes the unit of every command, in that namespace alone") {
    const struct nvme_namespace_data* space = identify(NVME_IDENTIFY_NAMESPACE, 1);
    const uint64_t end = space->nsze / BLOCKS_PER_PAGE;
    const bool offered = space->nlbaf > 0;
    write_blocks(1, 0, 8, 1);
    write_blocks(2, 0, 8, 2);
    CHECK_EQUAL(run(ADMIN, COMMAND(NVME_FORMAT, .nsid = 1, .cdw10 = 1)), offered ? NVME_SUCCESS : NVME_INVALID_FORMAT);
    if (!offered)
        return;
    identify(NVME_IDENTIFY_NAMESPACE, 1);
    CHECK(space->nsze == end && space->flbas == 1 && space->lbaf[1].lbads == 12 && space->npwg == 0);
    CHECK(holds_copy(0, 0, 1, 0) && reads_as(2, 0, 8, 2));

    fill_blocks(data, 0, 16, 3);
    CHECK_RUNS(IO, block_command(NVME_WRITE, end - 2, 2));
    CHECK_EQUAL(run(IO, block_command(NVME_WRITE, end - 1, 2)), NVME_LBA_OUT_OF_RANGE);
    CHECK_EQUAL(run(IO, block_command(NVME_READ, 0, 1025)), NVME_INVALID_FIELD);
    sources[0] = source(end - 2, 2);
    CHECK_EQUAL(copy_to(1, 1), NVME_SUCCESS);
    CHECK_RUNS(IO, block_command(NVME_WRITE_ZEROES, 1, 1));
    CHECK_RUNS(IO, block_command(NVME_READ, 1, 2));
    CHECK(holds_blocks(data, 0, 8, 0) && holds_blocks(data + NVME_PAGE_SIZE, 8, 8, 3));
    CHECK_RUNS(IO, block_command(NVME_WRITE_UNCORRECTABLE, 7, 1));
    CHECK_EQUAL(run(IO, block_command(NVME_VERIFY, 0, 100)), NVME_UNRECOVERED_READ_ERROR);
    CHECK_EQUAL(failed_lba(), 7);

    CHECK_RUNS(ADMIN, COMMAND(NVME_FORMAT, .nsid = 1));
    CHECK(capacity() == end * BLOCKS_PER_PAGE && reads_as(1, 0, 64, 0));
}
