/* Scatter-gather lists (NVM Express 1.4, 4.4). A controller that does not offer them must refuse them. */
#include "tests/firmware/guest/bare_host.h"

#include <string.h>

enum { BLOCKS = 40, LENGTH = BLOCKS * NVME_BLOCK_SIZE };

static _Alignas(NVME_PAGE_SIZE) uint8_t whole[LENGTH], scattered[4 * LENGTH];
static _Alignas(NVME_PAGE_SIZE) struct nvme_sgl_descriptor list[1024];

static struct nvme_sgl_descriptor block(const void* address, uint32_t length) {
    return (struct nvme_sgl_descriptor){.address = (uintptr_t)address, .length = length, .type = NVME_SGL_DATA};
}

static struct nvme_sgl_descriptor segment(uint8_t type, uint32_t first, uint32_t count) {
    return (struct nvme_sgl_descriptor){
        .address = (uintptr_t)&list[first], .length = count * sizeof *list, .type = type};
}

static enum nvme_status run_with(uint16_t queue, struct nvme_command command, struct nvme_sgl_descriptor first) {
    command.flags = NVME_FLAG_SGL;
    command.prp1 = first.address;
    command.prp2 = (uint64_t)first.type << 56 | first.length;
    return run(queue, command);
}

static enum nvme_status read_block(struct nvme_sgl_descriptor first) {
    return run_with(IO, block_command(NVME_READ, 0, 1), first);
}

static bool has_sgls(void) {
    const bool offered = identify_controller()->sgls & 3;
    CHECK_EQUAL(read_block(block(whole, NVME_BLOCK_SIZE)), offered ? NVME_SUCCESS : NVME_INVALID_FIELD);
    return offered;
}

/* Cuts `whole` into pieces of random sizes, some empty, with gaps between them, in segments of up to 40. */
static struct nvme_sgl_descriptor scatter(uint64_t* seed, uint32_t largest, uint32_t* count) {
    struct nvme_sgl_descriptor first, *link = &first;
    uint32_t start = *count = 0;
    for (uint32_t done = 0, at = 0; done < LENGTH;) {
        const uint32_t wanted = 4 * random_below(seed, largest / 4 + 1), size = least(wanted, LENGTH - done);
        at += 4 * random_below(seed, 8);
        list[(*count)++] = block(memcpy(scattered + at, whole + done, size), size);
        at += size;
        done += size;
        if (done == LENGTH || *count - start == 40) {
            *link = segment(done == LENGTH ? NVME_SGL_LAST_SEGMENT : NVME_SGL_SEGMENT, start,
                            *count - start + (done < LENGTH));
            link = &list[*count];
            start = *count += done < LENGTH;
        }
    }
    return first;
}

static void gather(uint32_t count) {
    for (uint32_t index = 0, done = 0; index < count; ++index) {
        if (list[index].type == NVME_SGL_DATA) {
            memcpy(whole + done, (const void*)list[index].address, list[index].length);
            done += list[index].length;
        }
    }
}

TEST("one data block may span many pages, and may be longer than the transfer") {
    if (!has_sgls())
        return;
    fill_blocks(scattered + 100, 3, BLOCKS, 1);
    CHECK_EQUAL(run_with(IO, block_command(NVME_WRITE, 3, BLOCKS), block(scattered + 100, LENGTH)), NVME_SUCCESS);
    CHECK(reads_as(1, 3, BLOCKS, 1));
    memset(whole, 0xff, sizeof whole);
    CHECK_EQUAL(run_with(IO, block_command(NVME_READ, 3, BLOCKS - 1), block(whole, LENGTH)), NVME_SUCCESS);
    CHECK(holds_blocks(whole, 3, BLOCKS - 1, 1) && whole[LENGTH - NVME_BLOCK_SIZE] == 0xff);
}

TEST("data are written, compared and read in pieces of any number of dwords, over several segments") {
    static const uint32_t largest[] = {100, 3000, 9000};
    uint64_t seed = 5;
    for (uint32_t round = 0, count; has_sgls() && round < COUNT(largest); ++round) {
        fill_blocks(whole, 5, BLOCKS, round + 2);
        CHECK_EQUAL(run_with(IO, block_command(NVME_WRITE, 5, BLOCKS), scatter(&seed, largest[round], &count)),
                    NVME_SUCCESS);
        CHECK(reads_as(1, 5, BLOCKS, round + 2));
        CHECK_EQUAL(run_with(IO, block_command(NVME_COMPARE, 5, BLOCKS), scatter(&seed, largest[round], &count)),
                    NVME_SUCCESS);
        memset(whole, 0, sizeof whole);
        const struct nvme_sgl_descriptor first = scatter(&seed, largest[round], &count);
        CHECK_EQUAL(run_with(IO, block_command(NVME_COMPARE, 5, BLOCKS), first), NVME_COMPARE_FAILURE);
        CHECK_EQUAL(run_with(IO, block_command(NVME_READ, 5, BLOCKS), first), NVME_SUCCESS);
        gather(count);
        CHECK(holds_blocks(whole, 5, BLOCKS, round + 2));
    }
}

TEST("pieces may meet at the edges of pages, and a list of ranges may be scattered too") {
    if (!has_sgls())
        return;
    write_blocks(1, 0, 16, 9);
    list[0] = block(scattered + NVME_PAGE_SIZE - 512, 512);
    list[1] = block(whole, 15 * 512);
    CHECK_EQUAL(run_with(IO, block_command(NVME_READ, 0, 16), segment(NVME_SGL_LAST_SEGMENT, 0, 2)), NVME_SUCCESS);
    CHECK(holds_blocks((const void*)list[0].address, 0, 1, 9) && holds_blocks(whole, 1, 15, 9));

    static const uint32_t head[] = {0, 4};
    static const uint64_t lba = 2;
    list[0] = block(head, sizeof head);
    list[1] = block(&lba, sizeof lba);
    CHECK_EQUAL(run_with(IO, deallocate_command(1), segment(NVME_SGL_LAST_SEGMENT, 0, 2)), NVME_SUCCESS);
    CHECK(reads_as(1, 0, 2, 9) && reads_as(1, 2, 4, 0) && reads_as(1, 6, 10, 9));
}

TEST("each fault in a list has its own status, and an admin command may have no list") {
    CHECK_EQUAL(run_with(ADMIN, identify_command(NVME_IDENTIFY_CONTROLLER, 0), block(whole, NVME_PAGE_SIZE)),
                NVME_INVALID_FIELD);
    if (!has_sgls())
        return;
    CHECK_EQUAL(read_block(block(whole, 508)), NVME_INVALID_SGL_LENGTH);
    CHECK_EQUAL(read_block(block(whole + 2, 512)), NVME_INVALID_SGL_GRANULARITY);
    CHECK_EQUAL(read_block(block(whole, 514)), NVME_INVALID_SGL_GRANULARITY);
    CHECK_EQUAL(read_block(segment(0x10, 0, 32)), NVME_INVALID_SGL_TYPE);
    CHECK_EQUAL(read_block(segment(NVME_SGL_SEGMENT, 0, 0)), NVME_INVALID_SGL_SEGMENT);
    list[0] = segment(NVME_SGL_LAST_SEGMENT, 1, 1);
    list[1] = block(whole, 512);
    CHECK_EQUAL(read_block(segment(NVME_SGL_SEGMENT, 0, 1)), NVME_SUCCESS);
    CHECK_EQUAL(read_block(segment(NVME_SGL_SEGMENT, 0, 2)), NVME_INVALID_SGL_COUNT);
    CHECK_EQUAL(read_block(segment(NVME_SGL_LAST_SEGMENT, 0, 1)), NVME_INVALID_SGL_SEGMENT);
    list[0].address = NOWHERE;
    CHECK_EQUAL(read_block(list[0]), NVME_DATA_TRANSFER_ERROR);
}

TEST("a list that leads in a circle is an error, whether or not it gives data") {
    for (uint32_t length = 0; has_sgls() && length <= 128; length += 128) {
        list[0] = block(whole, length);
        list[1] = segment(NVME_SGL_SEGMENT, 0, 2);
        CHECK_EQUAL(read_block(list[1]), NVME_INVALID_SGL_COUNT);
    }
}
