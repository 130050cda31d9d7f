/* The product's driver against any NVMe drive of at least 32 MiB whose transfers may be 4 MiB long. */
#include "firmware/host/nvme_driver.h"
#include "tests/firmware/guest/check.h"
#include "tests/firmware/guest/commands.h"

#include <string.h>

enum { HARTS = 2, MOST_BLOCKS = 8192, DEPTH = 48, STREAM_BLOCKS = 40 };

static _Alignas(NVME_PAGE_SIZE) uint8_t buffer[MOST_BLOCKS * NVME_BLOCK_SIZE + 2 * NVME_PAGE_SIZE];
static _Alignas(NVME_PAGE_SIZE) uint64_t prp_list[4 * NVME_PAGE_SIZE / sizeof(uint64_t)];

/* Where in their pages the data and the list of the next request begin. */
static uint32_t data_offset, list_offset;

void before_each_test(void) {
    data_offset = list_offset = 0;
    CHECK(nvme_connect(0, HARTS) == NULL);
}

static enum nvme_status execute(enum request_kind kind, struct nvme_command command, uint32_t length) {
    return nvme_execute(&(struct request){.command = command,
                                          .data = (uintptr_t)buffer + data_offset,
                                          .prp_list = (uintptr_t)prp_list + list_offset,
                                          .length = length,
                                          .kind = kind});
}

static enum nvme_status write_with(uint32_t flags, uint64_t lba, uint32_t blocks, uint32_t version) {
    struct nvme_command command = block_command(NVME_WRITE, lba, blocks);
    command.cdw12 |= flags;
    fill_blocks(buffer + data_offset, lba, blocks, version);
    return execute(REQUEST_IO, command, blocks * NVME_BLOCK_SIZE);
}

static enum nvme_status write_blocks(uint64_t lba, uint32_t blocks, uint32_t version) {
    return write_with(0, lba, blocks, version);
}

/* Also that the read touches nothing after its buffer. */
static bool reads_as(uint64_t lba, uint32_t blocks, uint32_t version) {
    uint8_t* data = buffer + data_offset;
    fill_blocks(data, lba, blocks + 1, ~version);
    return execute(REQUEST_IO, block_command(NVME_READ, lba, blocks), blocks * NVME_BLOCK_SIZE) == NVME_SUCCESS &&
           holds_blocks(data, lba, blocks, version) &&
           holds_blocks(data + blocks * NVME_BLOCK_SIZE, lba + blocks, 1, ~version);
}

static const void* identify(uint8_t what, uint32_t nsid) {
    CHECK_EQUAL(execute(REQUEST_ADMIN, identify_command(what, nsid), NVME_PAGE_SIZE), NVME_SUCCESS);
    return buffer;
}

static uint64_t capacity(void) {
    return ((const struct nvme_namespace_data*)identify(NVME_IDENTIFY_NAMESPACE, 1))->nsze;
}

TEST("Identify describes an NVMe 1.4 controller and a namespace of 512-byte blocks") {
    const struct nvme_controller_data* controller = identify(NVME_IDENTIFY_CONTROLLER, 0);
    CHECK(controller->ver >= 0x10400);
    CHECK(BLOCKS_PER_PAGE << controller->mdts >= MOST_BLOCKS / 2);
    const struct nvme_namespace_data* space = identify(NVME_IDENTIFY_NAMESPACE, 1);
    CHECK_EQUAL(1 << space->lbaf[space->flbas & 0xf].lbads, NVME_BLOCK_SIZE);
    CHECK_EQUAL(*(const uint32_t*)identify(NVME_IDENTIFY_ACTIVE_NAMESPACES, 0), 1);
}

TEST("blocks that were never written read as zeros") {
    CHECK(reads_as(capacity() - 100, 100, 0));
}

TEST("a write of any size reads back, wherever in a page its buffer begins") {
    static const uint32_t sizes[] = {1, 2, 7, 8, 9, 15, 16, 17, 24, 25, 100}, offsets[] = {0, 4, 512, 3588, 4092};
    for (uint32_t round = 0; round < COUNT(sizes) * COUNT(offsets); ++round) {
        const uint32_t blocks = sizes[round / COUNT(offsets)];
        data_offset = offsets[round % COUNT(offsets)];
        CHECK_EQUAL(write_blocks(round * 3, blocks, round + 1), NVME_SUCCESS);
        data_offset = offsets[(round + 2) % COUNT(offsets)];
        CHECK(reads_as(round * 3, blocks, round + 1));
    }
}

TEST("a PRP list may end at, or go on from, any of the last entries of its page") {
    for (uint32_t room = 1; room <= 3; ++room) {
        list_offset = NVME_PAGE_SIZE - room * sizeof *prp_list;
        for (uint32_t pages = 3; pages <= 6; ++pages) {
            CHECK_EQUAL(write_blocks(1000, pages * BLOCKS_PER_PAGE, room * 10 + pages), NVME_SUCCESS);
            CHECK(reads_as(1000, pages * BLOCKS_PER_PAGE, room * 10 + pages));
        }
    }
}

/* Coffer's drives take 4 MiB, for which the list has three pages. QEMU's takes at most half of that. */
TEST("a transfer of nearly the largest size follows a list from page to page") {
    const struct nvme_controller_data* controller = identify(NVME_IDENTIFY_CONTROLLER, 0);
    const uint32_t largest = BLOCKS_PER_PAGE << controller->mdts;
    const uint32_t blocks = (largest < MOST_BLOCKS ? largest : MOST_BLOCKS) - BLOCKS_PER_PAGE;
    data_offset = 1024;
    list_offset = 2048;
    CHECK_EQUAL(write_blocks(8195, blocks, 1), NVME_SUCCESS);
    data_offset = list_offset = 0;
    CHECK(reads_as(8195, blocks, 1));
}

/* A stretch of the drive that has one request in flight at a time. */
static struct stream {
    struct request request;
    uint64_t prp_list[STREAM_BLOCKS / BLOCKS_PER_PAGE + 2];
    uint32_t data[STREAM_BLOCKS * NVME_BLOCK_SIZE / sizeof(uint32_t)];
} streams[HARTS][DEPTH];

static _Atomic uint32_t reported;

static void count_report(struct request* request) {
    (void)request;
    ++reported;
}

static uint64_t lba_of(const struct stream* stream) {
    return 20000 + (stream - streams[0]) * STREAM_BLOCKS;
}

static void begin(struct stream* stream, uint8_t opcode, uint32_t blocks) {
    stream->request = (struct request){.command = block_command(opcode, lba_of(stream), blocks),
                                       .data = (uintptr_t)stream->data,
                                       .prp_list = (uintptr_t)stream->prp_list,
                                       .length = blocks * NVME_BLOCK_SIZE};
    interrupts_mask();
    nvme_submit(&stream->request, count_report);
    interrupts_unmask();
}

static bool succeeds(const struct stream* stream) {
    while (!__atomic_load_n(&stream->request.finished, __ATOMIC_ACQUIRE))
        sleep_ticks(50 * MICROSECOND);
    return stream->request.status == NVME_SUCCESS;
}

enum { ROUNDS = 3 }; /* enough to wrap the driver's rings */

static bool write_and_read_streams(uint32_t hart) {
    uint64_t random = hart + 1;
    bool right = true;
    for (uint32_t version = 1; version <= ROUNDS; ++version) {
        for (struct stream* stream = streams[hart]; stream < streams[hart] + DEPTH; ++stream) {
            fill_blocks(stream->data, lba_of(stream), STREAM_BLOCKS, version);
            begin(stream, NVME_WRITE, 1 + random_below(&random, STREAM_BLOCKS));
        }
        for (struct stream* stream = streams[hart]; stream < streams[hart] + DEPTH; ++stream) {
            right &= succeeds(stream);
            memset(stream->data, 0, sizeof stream->data);
            begin(stream, NVME_READ, nvme_block_count(&stream->request.command));
        }
        for (struct stream* stream = streams[hart]; stream < streams[hart] + DEPTH; ++stream)
            right &= succeeds(stream) &&
                     holds_blocks(stream->data, lba_of(stream), nvme_block_count(&stream->request.command), version);
    }
    return right;
}

TEST("two harts keep many requests in flight, and each is reported once") {
    reported = 0;
    CHECK(on_both_harts(write_and_read_streams));
    CHECK_EQUAL(reported, HARTS * ROUNDS * 2 * DEPTH);
}

TEST("forced and flushed writes read back") {
    CHECK_EQUAL(write_with(NVME_IO_FUA, 2001, 20, 1), NVME_SUCCESS);
    CHECK_EQUAL(write_blocks(2021, 20, 1), NVME_SUCCESS);
    CHECK_EQUAL(execute(REQUEST_IO, FLUSH, 0), NVME_SUCCESS);
    CHECK(reads_as(2001, 40, 1));
}

TEST("Write Zeroes clears its blocks and no others") {
    CHECK_EQUAL(write_blocks(3000, 64, 1), NVME_SUCCESS);
    CHECK_EQUAL(execute(REQUEST_IO, block_command(NVME_WRITE_ZEROES, 3005, 50), 0), NVME_SUCCESS);
    CHECK(reads_as(3000, 5, 1) && reads_as(3005, 50, 0) && reads_as(3055, 9, 1));
}

TEST("deallocated ranges read as zeros") {
    const struct nvme_range ranges[] = {{.lba = 4096, .blocks = 128}, {.lba = 4352, .blocks = 128}};
    CHECK_EQUAL(write_blocks(4096, 512, 1), NVME_SUCCESS);
    memcpy(buffer, ranges, sizeof ranges);
    CHECK_EQUAL(execute(REQUEST_IO, deallocate_command(COUNT(ranges)), sizeof ranges), NVME_SUCCESS);
    CHECK(reads_as(4096, 128, 0) && reads_as(4224, 128, 1) && reads_as(4352, 128, 0) && reads_as(4480, 128, 1));
}

TEST("a bad command fails with its status, and the next one works") {
    const uint64_t end = capacity();
    CHECK_EQUAL(write_blocks(end - 1, 2, 1), NVME_LBA_OUT_OF_RANGE);
    CHECK_EQUAL(write_blocks(UINT64_MAX, 2, 1), NVME_LBA_OUT_OF_RANGE);
    CHECK_EQUAL(execute(REQUEST_IO, block_command(NVME_WRITE_ZEROES, end, 1), 0), NVME_LBA_OUT_OF_RANGE);
    CHECK_EQUAL(write_blocks(0, MOST_BLOCKS + 1, 1), NVME_INVALID_FIELD);
    CHECK_EQUAL(execute(REQUEST_IO, COMMAND(NVME_READ, .nsid = 0), NVME_BLOCK_SIZE), NVME_INVALID_NAMESPACE);
    CHECK_EQUAL(execute(REQUEST_IO, COMMAND(0x7c, .nsid = 1), 0), NVME_INVALID_OPCODE);
    CHECK_EQUAL(execute(REQUEST_ADMIN, COMMAND(0x7e), 0), NVME_INVALID_OPCODE);
    CHECK_EQUAL(execute(REQUEST_ADMIN, identify_command(0xee, 0), NVME_PAGE_SIZE), NVME_INVALID_FIELD);
    CHECK(reads_as(end - 1, 1, 0));
}

TEST("a reset ends every request in flight, and loses nothing that was written") {
    static struct request event = {.kind = REQUEST_ADMIN, .command = {.opcode = NVME_ASYNC_EVENT}};
    /* The pauses move the reset across the time in which completions arrive. */
    for (uint32_t pause = 0; pause < 8; ++pause) {
        CHECK_EQUAL(write_blocks(5000, 30, pause + 1), NVME_SUCCESS);
        reported = 0;
        interrupts_mask();
        nvme_submit(&event, count_report);
        for (struct stream* stream = streams[0]; stream < streams[0] + DEPTH; ++stream)
            begin(stream, NVME_READ, BLOCKS_PER_PAGE);
        sleep_ticks(pause * 37 * MICROSECOND);
        CHECK(nvme_connect(0, HARTS) == NULL);

        CHECK_EQUAL(reported, 1 + DEPTH);
        CHECK_EQUAL(event.status, NVME_ABORTED_BY_HOST);
        for (const struct stream* stream = streams[0]; stream < streams[0] + DEPTH; ++stream)
            CHECK(succeeds(stream) || stream->request.status == NVME_ABORTED_BY_HOST);
        CHECK(reads_as(5000, 30, pause + 1));
    }
}

TEST("data outlasts a shutdown, and a driver that has let go refuses requests") {
    CHECK_EQUAL(write_blocks(6003, 70, 1), NVME_SUCCESS);
    CHECK(nvme_shut_down(0) == NULL);
    CHECK(nvme_disconnect(0) == NULL);
    CHECK_EQUAL(write_blocks(6003, 70, 2), NVME_ABORTED_BY_HOST);
    CHECK(nvme_connect(0, HARTS) == NULL);
    CHECK(reads_as(6003, 70, 1));
}
