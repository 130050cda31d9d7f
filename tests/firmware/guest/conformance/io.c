/* The NVM command set, its data pointers, and Format (NVM Express 1.4, 4.3, 5.23 and 6). */
#include "firmware/abi/security.h"
#include "tests/firmware/guest/bare_host.h"

#include <string.h>

static struct nvme_range* const ranges = (struct nvme_range*)data;
static _Alignas(NVME_PAGE_SIZE) uint8_t pages[3][NVME_PAGE_SIZE];
static _Alignas(NVME_PAGE_SIZE) uint64_t list[NVME_PAGE_SIZE / sizeof(uint64_t)];

static enum nvme_status move_pages(uint8_t opcode, uint32_t count, const void* prp1, const void* prp2) {
    struct nvme_command command = block_command(opcode, 0, count * BLOCKS_PER_PAGE);
    command.prp1 = (uintptr_t)prp1;
    command.prp2 = (uintptr_t)prp2;
    return run(IO, command);
}

static enum nvme_status format(uint32_t nsid, uint32_t cdw10) {
    return run(ADMIN, COMMAND(NVME_FORMAT, .nsid = nsid, .cdw10 = cdw10));
}

TEST("namespaces do not overlap, at either end") {
    const uint64_t tail = capacity() - 5;
    for (uint32_t nsid = 1; nsid <= 3; ++nsid) {
        write_blocks(nsid, 0, 5, nsid);
        write_blocks(nsid, tail, 5, nsid);
    }
    CHECK_EQUAL(run(IO, block_command(NVME_WRITE, tail, 6)), NVME_LBA_OUT_OF_RANGE);
    CHECK_RUNS(IO, COMMAND(NVME_FLUSH, .nsid = NVME_ALL_NAMESPACES));
    for (uint32_t nsid = 1; nsid <= 3; ++nsid)
        CHECK(reads_as(nsid, 0, 5, nsid) && reads_as(nsid, tail, 5, nsid));
}

TEST("every I/O command needs a namespace, and is not to be retried without one") {
    static const uint8_t opcodes[] = {NVME_FLUSH, NVME_WRITE, NVME_READ, NVME_WRITE_ZEROES, NVME_DATASET_MANAGEMENT};
    for (uint32_t index = 0; index < COUNT(opcodes); ++index) {
        CHECK_EQUAL(run(IO, COMMAND(opcodes[index], .nsid = 0)), NVME_INVALID_NAMESPACE);
        CHECK_EQUAL(run(IO, COMMAND(opcodes[index], .nsid = 1000)), NVME_INVALID_NAMESPACE);
        CHECK(last.status >> 1 & NVME_STATUS_DO_NOT_RETRY);
    }
    CHECK_EQUAL(run(IO, COMMAND(NVME_READ, .nsid = NVME_ALL_NAMESPACES)), NVME_INVALID_FIELD);
}

TEST("fused commands, an SGL for metadata and a key slot that does not exist are invalid fields") {
    CHECK_EQUAL(run(IO, COMMAND(NVME_READ, .nsid = 1, .flags = 1)), NVME_INVALID_FIELD);
    CHECK_EQUAL(run(IO, COMMAND(NVME_READ, .nsid = 1, .flags = 2 << 6)), NVME_INVALID_FIELD);
    CHECK_EQUAL(run(IO, COMMAND(NVME_READ, .nsid = 1, .cdw2 = SECURITY_KEY_SLOTS)), NVME_INVALID_FIELD);
}

TEST("on a drive that encrypts, data reads back only under the key slot that wrote it") {
    const bool encrypts = identify_controller()->encryption;
    fill_blocks(data, 0, 1, 1);
    CHECK_RUNS(IO, COMMAND(NVME_WRITE, .nsid = 1, .cdw2 = SECURITY_KEY_SLOTS - 1));
    CHECK_EQUAL(reads_as(1, 0, 1, 1), !encrypts);
    CHECK_RUNS(IO, COMMAND(NVME_READ, .nsid = 1, .cdw2 = SECURITY_KEY_SLOTS - 1));
    CHECK(holds_blocks(data, 0, 1, 1));
}

TEST("a transfer's pages may lie in any order") {
    write_blocks(1, 0, 3 * BLOCKS_PER_PAGE, 7);
    list[0] = (uintptr_t)pages[0];
    list[1] = (uintptr_t)pages[1];
    CHECK_EQUAL(move_pages(NVME_READ, 3, pages[2], list), NVME_SUCCESS);
    for (uint32_t page = 0; page < 3; ++page)
        CHECK(holds_blocks(pages[(page + 2) % 3], page * BLOCKS_PER_PAGE, BLOCKS_PER_PAGE, 7));
}

TEST("an admin command's page may be split between two places") {
    struct nvme_command command = identify_command(NVME_IDENTIFY_CONTROLLER, 0);
    command.prp1 = (uintptr_t)pages[2] + NVME_PAGE_SIZE - 20;
    command.prp2 = (uintptr_t)pages[0];
    CHECK_RUNS(ADMIN, command);
    identify(NVME_IDENTIFY_CONTROLLER, 0);
    CHECK(memcmp((void*)command.prp1, data, 20) == 0 && memcmp(pages[0], data + 20, NVME_PAGE_SIZE - 20) == 0);
}

TEST("only a transfer's first page and first list may have an offset, and that must be aligned") {
    list[0] = list[1] = (uintptr_t)pages[1];
    list[2] = (uintptr_t)pages[2] + 512;
    list[COUNT(list) - 1] = (uintptr_t)&list[1];
    CHECK_EQUAL(move_pages(NVME_READ, 2, pages[0], pages[1] + 4), NVME_INVALID_PRP_OFFSET);
    CHECK_EQUAL(move_pages(NVME_READ, 4, pages[0], list), NVME_INVALID_PRP_OFFSET);
    CHECK_EQUAL(move_pages(NVME_READ, 3, pages[0], &list[COUNT(list) - 1]), NVME_INVALID_PRP_OFFSET);
    CHECK_EQUAL(move_pages(NVME_READ, 3, pages[0], (char*)list + 4), NVME_INVALID_PRP_OFFSET);
    CHECK_EQUAL(move_pages(NVME_READ, 1, pages[0] + 2, pages[1]), NVME_INVALID_PRP_OFFSET);
}

TEST("data or a list where there is no memory is a transfer error, and the blocks stay as they were") {
    const void* nowhere = (const void*)NOWHERE;
    write_blocks(1, 0, BLOCKS_PER_PAGE, 3);
    CHECK_EQUAL(move_pages(NVME_WRITE, 1, nowhere, NULL), NVME_DATA_TRANSFER_ERROR);
    CHECK_EQUAL(move_pages(NVME_READ, 2, pages[0], nowhere), NVME_DATA_TRANSFER_ERROR);
    CHECK_EQUAL(move_pages(NVME_READ, 3, pages[0], nowhere), NVME_DATA_TRANSFER_ERROR);
    CHECK_EQUAL(run(IO, COMMAND(NVME_DATASET_MANAGEMENT, .nsid = 1, .prp1 = NOWHERE, .cdw11 = NVME_DSM_DEALLOCATE)),
                NVME_DATA_TRANSFER_ERROR);
    CHECK_EQUAL(run(ADMIN, COMMAND(NVME_IDENTIFY, .prp1 = NOWHERE, .cdw10 = NVME_IDENTIFY_CONTROLLER)),
                NVME_DATA_TRANSFER_ERROR);
    CHECK(reads_as(1, 0, BLOCKS_PER_PAGE, 3));
}

TEST("Dataset Management deallocates 256 ranges of any shape, and nothing between them") {
    enum { RANGES = 256, PITCH = 21 };
    write_blocks(1, 0, RANGES * PITCH, 4);
    for (uint32_t index = 0; index < RANGES; ++index)
        ranges[index] = (struct nvme_range){.lba = index * PITCH, .blocks = index % PITCH};
    CHECK_RUNS(IO, deallocate_command(RANGES));
    for (uint32_t index = 0; index < RANGES; ++index) {
        const uint32_t gone = index % PITCH;
        CHECK(reads_as(1, index * PITCH, gone, 0) && reads_as(1, index * PITCH + gone, PITCH - gone, 4));
    }
}

TEST("Dataset Management changes nothing for a hint, or if any range is beyond the end") {
    const uint64_t end = capacity();
    write_blocks(1, 0, 16, 5);
    ranges[0] = (struct nvme_range){.lba = 0, .blocks = 16};
    ranges[1] = (struct nvme_range){.lba = end - 1, .blocks = 2};
    CHECK_RUNS(IO, COMMAND(NVME_DATASET_MANAGEMENT, .nsid = 1, .cdw11 = 1));
    CHECK_EQUAL(run(IO, deallocate_command(2)), NVME_LBA_OUT_OF_RANGE);
    CHECK(reads_as(1, 0, 16, 5));
}

TEST("Write Zeroes is not bound by the largest transfer") {
    write_blocks(1, 9990, 20, 6);
    CHECK_RUNS(IO, block_command(NVME_WRITE_ZEROES, 1, 10002));
    CHECK(reads_as(1, 9990, 13, 0) && reads_as(1, 10003, 7, 6));
}

TEST("Format empties one namespace or all, with or without secure erase") {
    for (uint32_t erase = 0; erase <= NVME_FORMAT_ERASE; erase += NVME_FORMAT_ERASE) {
        for (uint32_t nsid = 1; nsid <= 3; ++nsid)
            write_blocks(nsid, 0, 20, nsid);
        CHECK_EQUAL(format(2, erase), NVME_SUCCESS);
        CHECK(reads_as(1, 0, 20, 1) && reads_as(2, 0, 20, 0) && reads_as(3, 0, 20, 3));
        CHECK_EQUAL(format(NVME_ALL_NAMESPACES, erase), NVME_SUCCESS);
        CHECK(reads_as(1, 0, 20, 0) && reads_as(3, 0, 20, 0));
    }
}

TEST("a Format that is refused erases nothing") {
    write_blocks(1, 0, 8, 8);
    CHECK_EQUAL(format(0, 0), NVME_INVALID_NAMESPACE);
    CHECK_EQUAL(format(1, NVME_LBA_FORMATS), NVME_INVALID_FORMAT);
    CHECK_EQUAL(format(1, 1 << 5), NVME_INVALID_FORMAT);
    CHECK_EQUAL(format(1, 3 * NVME_FORMAT_ERASE), NVME_INVALID_FIELD);
    CHECK(reads_as(1, 0, 8, 8));
}
