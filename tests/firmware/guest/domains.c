/* Loads, stores and DMA on the same lines. On any machine they behave as memory does; under D-Shield-Hyb the lines pass
 * between two protection domains meanwhile. */
#include "firmware/host/nvme_driver.h"
#include "firmware/runtime/persist.h"
#include "tests/firmware/guest/check.h"
#include "tests/firmware/guest/commands.h"

#include <string.h>

enum { BLOCK = NVME_BLOCK_SIZE, SIZE = 3 * NVME_PAGE_SIZE, BLOCKS = SIZE / BLOCK, HERE = 64, THERE = 4096 };

static _Alignas(NVME_PAGE_SIZE) uint8_t buffer[SIZE], other[SIZE];
static _Alignas(NVME_PAGE_SIZE) uint64_t prp_list[4];

static void run(enum request_kind kind, struct nvme_command command, void* data, uint32_t length) {
    struct request request = {
        .command = command, .data = (uintptr_t)data, .prp_list = (uintptr_t)prp_list, .length = length, .kind = kind};
    CHECK_EQUAL(nvme_execute(&request), NVME_SUCCESS);
}

static void move(uint8_t opcode, uint64_t lba, void* data, uint32_t blocks) {
    run(REQUEST_IO, block_command(opcode, lba, blocks), data, blocks * BLOCK);
}

static void write_version(uint64_t lba, uint32_t version) {
    fill_blocks(other, lba, BLOCKS, version);
    move(NVME_WRITE, lba, other, BLOCKS);
}

/* `buffer` then has version 1 of HERE, which no hart has loaded, and `other` the same bytes. */
void before_each_test(void) {
    CHECK(nvme_connect(0, 1) == NULL);
    write_version(HERE, 1);
    move(NVME_READ, HERE, buffer, BLOCKS);
}

static bool same_in_memory(void) {
    cache_flush(buffer, SIZE);
    return memcmp(buffer, other, SIZE) == 0;
}

TEST("the rest of a sector can be loaded after a store to one line of it") {
    buffer[BLOCK + 70] = other[BLOCK + 70] = 0x5a;
    CHECK(same_in_memory());
    move(NVME_WRITE, HERE, buffer, BLOCKS);
    move(NVME_READ, HERE, buffer, BLOCKS);
    CHECK(same_in_memory());
}

TEST("a store that is still in the cache goes to the drive") {
    buffer[5] = other[5] = 0x5a;
    move(NVME_WRITE, HERE, buffer, BLOCKS);
    move(NVME_READ, HERE, buffer, BLOCKS);
    CHECK(same_in_memory());
}

TEST("a copy in memory outlasts a rewrite, a trim and a format of its blocks") {
    write_version(HERE, 2);
    CHECK(holds_blocks(buffer, HERE, 8, 1));
    run(REQUEST_IO, block_command(NVME_WRITE_ZEROES, HERE, BLOCKS), NULL, 0);
    CHECK(holds_blocks(buffer + 8 * BLOCK, HERE + 8, 8, 1));
    run(REQUEST_ADMIN, COMMAND(NVME_FORMAT, .nsid = 1), NULL, 0);
    CHECK(holds_blocks(buffer + 16 * BLOCK, HERE + 16, 8, 1));
    move(NVME_WRITE, HERE, buffer, BLOCKS);
    move(NVME_READ, HERE, other, BLOCKS);
    CHECK(holds_blocks(other, HERE, BLOCKS, 1));
}

TEST("an untouched buffer can be written to other blocks") {
    move(NVME_WRITE, THERE, buffer, BLOCKS);
    move(NVME_WRITE, HERE + 1, buffer, BLOCKS);
    move(NVME_READ, THERE, other, BLOCKS);
    CHECK(holds_blocks(other, HERE, BLOCKS, 1));
    move(NVME_READ, HERE + 1, other, BLOCKS);
    CHECK(holds_blocks(other, HERE, BLOCKS, 1));
}

TEST("a read that straddles lines and pages leaves its neighbours as they were") {
    move(NVME_READ, HERE, buffer + NVME_PAGE_SIZE - 700, 2);
    memmove(other + NVME_PAGE_SIZE - 700, other, 2 * BLOCK);
    CHECK(same_in_memory());
}

TEST("a page is encrypted anew around sectors that are the drive's") {
    for (uint32_t write = 0; write < 300; ++write) {
        buffer[0] = other[0] = write;
        cache_flush(buffer, 1);
    }
    CHECK(same_in_memory());
}

TEST("any mixture of loads, stores, flushes and DMA gives what plain copies do") {
    static uint8_t drive[SIZE];
    memcpy(drive, other, SIZE);
    uint64_t random = 7;
    for (uint32_t step = 0; step < 3000; ++step) {
        const uint32_t blocks = 1 + random_below(&random, 9), length = blocks * BLOCK;
        const uint32_t alignment = random_below(&random, 4) == 0 ? 4 : BLOCK;
        const uint32_t at = random_below(&random, (SIZE - length) / alignment + 1) * alignment;
        const uint32_t block = random_below(&random, 2) ? at / BLOCK : random_below(&random, BLOCKS - blocks + 1);
        const uint32_t byte = random_below(&random, SIZE), kind = random_below(&random, 8);
        if (kind == 0) {
            move(NVME_READ, HERE + block, buffer + at, blocks);
            memcpy(other + at, drive + block * BLOCK, length);
        } else if (kind == 1) {
            move(NVME_WRITE, HERE + block, buffer + at, blocks);
            memcpy(drive + block * BLOCK, other + at, length);
        } else if (kind == 2) {
            cache_flush(buffer + at, length);
        } else if (kind <= 4) {
            buffer[byte] = other[byte] = step;
        } else {
            CHECK_EQUAL(buffer[byte], other[byte]);
        }
    }
    CHECK(same_in_memory());
    move(NVME_READ, HERE, buffer, BLOCKS);
    CHECK(memcmp(buffer, drive, SIZE) == 0);
}
