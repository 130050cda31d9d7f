/* Namespace Management and Attachment (NVM Express 1.4, 5.15, 5.19, 5.20 and 6.1). The drive must be new, with three
 * namespaces and two spare NSIDs. Every test but the first begins by deleting all namespaces. */
#include "tests/firmware/guest/bare_host.h"

#include <string.h>

enum { FACTORY_NSIDS = 3, LAST_NSID = 5, SMALL = 4 * BLOCKS_PER_PAGE };

#define DELETE(id) COMMAND(NVME_NAMESPACE_MANAGEMENT, .nsid = (id), .cdw10 = NVME_NAMESPACE_DELETE)
#define CREATE(...) create_from((struct wish){__VA_ARGS__})
/* The list must end in 0. */
#define CHECK_LIST(what, after, ...)                                                                                   \
    CHECK(memcmp(identify(what, after), (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__})) == 0)

/* The fields of Identify Namespace that a host sets for Create. */
struct wish {
    uint64_t nsze, ncap;
    uint8_t flbas, dps, nmic;
};

static const struct nvme_controller_data* controller(void) {
    return identify(NVME_IDENTIFY_CONTROLLER, 0);
}

static const struct nvme_namespace_data* allocated(uint32_t nsid) {
    return identify(NVME_IDENTIFY_ALLOCATED_NAMESPACE, nsid);
}

static uint64_t free_blocks(void) {
    return controller()->unvmcap.low / NVME_BLOCK_SIZE;
}

static enum nvme_status create_from(struct wish wish) {
    *(struct nvme_namespace_data*)data = (struct nvme_namespace_data){
        .nsze = wish.nsze, .ncap = wish.ncap, .flbas = wish.flbas, .dps = wish.dps, .nmic = wish.nmic};
    return run(ADMIN, COMMAND(NVME_NAMESPACE_MANAGEMENT, .cdw10 = NVME_NAMESPACE_CREATE));
}

static uint32_t create(uint64_t blocks) {
    CHECK_EQUAL(CREATE(.nsze = blocks, .ncap = blocks), NVME_SUCCESS);
    return last.result;
}

/* Lists the controller `count` times, under its identifier plus `offset`. */
static enum nvme_status send_list(uint32_t selection, uint32_t nsid, uint16_t count, uint16_t offset) {
    const uint16_t id = controller()->cntlid + offset;
    *(struct nvme_controller_list*)data = (struct nvme_controller_list){count, {id, id}};
    return run(ADMIN, COMMAND(NVME_NAMESPACE_ATTACHMENT, .nsid = nsid, .cdw10 = selection));
}

static enum nvme_status attach(uint32_t nsid) {
    return send_list(NVME_NAMESPACE_ATTACH, nsid, 1, 0);
}

static enum nvme_status detach(uint32_t nsid) {
    return send_list(NVME_NAMESPACE_DETACH, nsid, 1, 0);
}

static uint32_t create_attached(uint64_t blocks) {
    const uint32_t nsid = create(blocks);
    CHECK_EQUAL(attach(nsid), NVME_SUCCESS);
    return nsid;
}

/* Leaves namespace 1 attached and 2 detached, each with its NSID as the version of its data. */
static void make_one_of_each(void) {
    CHECK_RUNS(ADMIN, DELETE(NVME_ALL_NAMESPACES));
    for (uint32_t nsid = 1; nsid <= 2; ++nsid)
        write_blocks(create_attached(SMALL), 0, SMALL, nsid);
    CHECK_EQUAL(detach(2), NVME_SUCCESS);
}

static bool is_blank(const void* page) {
    return holds_blocks(page, 0, BLOCKS_PER_PAGE, 0);
}

TEST("a new drive is full, and shrinking each namespace makes room for another") {
    const uint64_t before = capacity(), after = before - BLOCKS_PER_PAGE - 3;
    const struct nvme_controller_data* about = controller();
    CHECK(about->oacs & NVME_OACS_NAMESPACES);
    CHECK_EQUAL(about->nn, LAST_NSID);
    CHECK_EQUAL(about->tnvmcap.low, FACTORY_NSIDS * before * NVME_BLOCK_SIZE);
    CHECK_EQUAL(about->unvmcap.low, 0);
    CHECK_EQUAL(CREATE(.nsze = 1, .ncap = 1), NVME_INSUFFICIENT_CAPACITY);

    for (uint32_t nsid = 1; nsid <= FACTORY_NSIDS; ++nsid) {
        CHECK_RUNS(ADMIN, DELETE(nsid));
        CHECK_EQUAL(create_attached(after), nsid);
    }
    CHECK_EQUAL(free_blocks(), (uint64_t)FACTORY_NSIDS * BLOCKS_PER_PAGE);
    CHECK_EQUAL(create_attached(free_blocks()), 4);
    CHECK_LIST(NVME_IDENTIFY_ACTIVE_NAMESPACES, 0, 1, 2, 3, 4, 0);

    for (uint32_t nsid = 1; nsid <= 4; ++nsid) {
        write_blocks(nsid, 0, 9, nsid);
        write_blocks(nsid, allocated(nsid)->nsze - 9, 9, nsid);
    }
    for (uint32_t nsid = 1; nsid <= 4; ++nsid)
        CHECK(reads_as(nsid, 0, 9, nsid) && reads_as(nsid, allocated(nsid)->nsze - 9, 9, nsid));
}

TEST("a namespace has the size asked for, and takes whole pages") {
    CHECK_RUNS(ADMIN, DELETE(NVME_ALL_NAMESPACES));
    const uint64_t all = free_blocks();
    CHECK_EQUAL(all * NVME_BLOCK_SIZE, controller()->tnvmcap.low);
    const struct nvme_namespace_data* space = identify(NVME_IDENTIFY_NAMESPACE, create_attached(11));
    CHECK(space->nsze == 11 && space->ncap == 11 && space->nvmcap.low == 2UL * NVME_PAGE_SIZE);
    CHECK_EQUAL(free_blocks(), all - 16);
    CHECK_RUNS(IO, block_command(NVME_READ, 10, 1));
    CHECK_EQUAL(run(IO, block_command(NVME_READ, 11, 1)), NVME_LBA_OUT_OF_RANGE);
    CHECK_EQUAL(run(IO, block_command(NVME_WRITE_ZEROES, 8, 8)), NVME_LBA_OUT_OF_RANGE);
}

TEST("Create takes the lowest free NSID and the first gap that fits, and joins no gaps") {
    CHECK_RUNS(ADMIN, DELETE(NVME_ALL_NAMESPACES));
    static const uint32_t pages[] = {2, 1, 3};
    for (uint32_t index = 0; index < COUNT(pages); ++index)
        create((uint64_t)pages[index] * BLOCKS_PER_PAGE);
    create(free_blocks());
    CHECK_RUNS(ADMIN, DELETE(3));
    CHECK_RUNS(ADMIN, DELETE(1));
    CHECK_EQUAL(free_blocks(), 40);
    CHECK_EQUAL(CREATE(.nsze = 25, .ncap = 25), NVME_INSUFFICIENT_CAPACITY);
    CHECK_EQUAL(create(8), 1);
    CHECK_EQUAL(create(24), 3);
    CHECK_EQUAL(create(8), 5);
    CHECK_RUNS(ADMIN, DELETE(4));
    CHECK_EQUAL(create(1), 4);
    CHECK_EQUAL(CREATE(.nsze = 1, .ncap = 1), NVME_NSID_UNAVAILABLE);
}

TEST("a namespace may be created with blocks of 4 KiB, and one that is smaller cannot be formatted so") {
    CHECK_RUNS(ADMIN, DELETE(NVME_ALL_NAMESPACES));
    const uint64_t before = free_blocks();
    CHECK_EQUAL(CREATE(.nsze = (1UL << 61) + 1, .ncap = (1UL << 61) + 1, .flbas = 1), NVME_INSUFFICIENT_CAPACITY);
    CHECK_EQUAL(CREATE(.nsze = 5, .ncap = 5, .flbas = 1), NVME_SUCCESS);
    CHECK(allocated(1)->nsze == 5 && allocated(1)->flbas == 1);
    CHECK_EQUAL(before - free_blocks(), 5 * BLOCKS_PER_PAGE);
    CHECK_EQUAL(send_list(NVME_NAMESPACE_ATTACH, create(7), 1, 0), NVME_SUCCESS);
    CHECK_EQUAL(run(ADMIN, COMMAND(NVME_FORMAT, .nsid = NVME_ALL_NAMESPACES, .cdw10 = 1)), NVME_INVALID_FORMAT);
    CHECK_RUNS(ADMIN, COMMAND(NVME_FORMAT, .nsid = NVME_ALL_NAMESPACES));
    CHECK_EQUAL(allocated(1)->flbas, 1);
}

TEST("Create refuses what the drive cannot give, and then allocates nothing") {
    CHECK_RUNS(ADMIN, DELETE(NVME_ALL_NAMESPACES));
    CHECK_EQUAL(CREATE(.nsze = 0), NVME_INVALID_FIELD);
    CHECK_EQUAL(CREATE(.nsze = 8, .ncap = 9), NVME_INVALID_FIELD);
    CHECK_EQUAL(CREATE(.nsze = 8, .ncap = 8, .nmic = 1), NVME_INVALID_FIELD);
    CHECK_EQUAL(CREATE(.nsze = 8, .ncap = 7), NVME_NO_THIN_PROVISIONING);
    CHECK_EQUAL(CREATE(.nsze = 8, .ncap = 8, .flbas = NVME_LBA_FORMATS), NVME_INVALID_FORMAT);
    CHECK_EQUAL(CREATE(.nsze = 8, .ncap = 8, .dps = 1), NVME_INVALID_FORMAT);
    const uint64_t too_many[] = {free_blocks() + 1, (1UL << 35) + 8, UINT64_MAX};
    for (uint32_t index = 0; index < COUNT(too_many); ++index)
        CHECK_EQUAL(CREATE(.nsze = too_many[index], .ncap = too_many[index]), NVME_INSUFFICIENT_CAPACITY);
    CHECK_EQUAL(run(ADMIN, COMMAND(NVME_NAMESPACE_MANAGEMENT, .prp1 = NOWHERE)), NVME_DATA_TRANSFER_ERROR);
    CHECK_EQUAL(run(ADMIN, COMMAND(NVME_NAMESPACE_MANAGEMENT, .cdw10 = 2)), NVME_INVALID_FIELD);
    CHECK_LIST(NVME_IDENTIFY_ALLOCATED_NAMESPACES, 0, 0);
}

TEST("a new namespace has none of the data, the UUID or the features of the one before it") {
    make_one_of_each();
    uint8_t uuid[20];
    memcpy(uuid, identify(NVME_IDENTIFY_DESCRIPTORS, 1), sizeof uuid);
    CHECK_RUNS(ADMIN, COMMAND(NVME_SET_FEATURES, .nsid = 1, .cdw10 = NVME_FEATURE_ERROR_RECOVERY, .cdw11 = 7));
    settle();
    write_blocks(1, 3, 9, 9); /* so that there is some on flash and some in the buffer */
    CHECK_RUNS(ADMIN, DELETE(1));
    CHECK_EQUAL(create_attached(SMALL), 1);
    CHECK(reads_as(1, 0, SMALL, 0));
    CHECK(memcmp(uuid, identify(NVME_IDENTIFY_DESCRIPTORS, 1), sizeof uuid) != 0);
    CHECK_RUNS(ADMIN, COMMAND(NVME_GET_FEATURES, .nsid = 1, .cdw10 = NVME_FEATURE_ERROR_RECOVERY));
    CHECK_EQUAL(last.result, 0);
}

TEST("a detached namespace keeps its data through a Flush and a Format of all, and a reset") {
    make_one_of_each();
    CHECK_RUNS(IO, COMMAND(NVME_FLUSH, .nsid = NVME_ALL_NAMESPACES));
    CHECK_RUNS(ADMIN, COMMAND(NVME_FORMAT, .nsid = NVME_ALL_NAMESPACES, .cdw10 = NVME_FORMAT_ERASE));
    before_each_test();
    CHECK_EQUAL(attach(2), NVME_SUCCESS);
    CHECK(reads_as(1, 0, SMALL, 0) && reads_as(2, 0, SMALL, 2));
}

TEST("Attachment refuses a list of other controllers, and a change that is none") {
    make_one_of_each();
    CHECK_EQUAL(attach(1), NVME_ALREADY_ATTACHED);
    CHECK_EQUAL(detach(2), NVME_NOT_ATTACHED);
    CHECK_EQUAL(send_list(NVME_NAMESPACE_ATTACH, 2, 0, 0), NVME_INVALID_CONTROLLER_LIST);
    CHECK_EQUAL(send_list(NVME_NAMESPACE_ATTACH, 2, 2, 0), NVME_INVALID_CONTROLLER_LIST);
    CHECK_EQUAL(send_list(NVME_NAMESPACE_DETACH, 1, 1, 1), NVME_INVALID_CONTROLLER_LIST);
    CHECK_EQUAL(send_list(2, 1, 1, 0), NVME_INVALID_FIELD);
    CHECK_LIST(NVME_IDENTIFY_ACTIVE_NAMESPACES, 0, 1, 0);
}

TEST("an inactive NSID is an invalid field, and one beyond the last an invalid namespace") {
    make_one_of_each();
    for (uint32_t nsid = 2; nsid <= LAST_NSID + 1; ++nsid) {
        const enum nvme_status status = nsid <= LAST_NSID ? NVME_INVALID_FIELD : NVME_INVALID_NAMESPACE;
        CHECK_EQUAL(run(IO, COMMAND(NVME_READ, .nsid = nsid)), status);
        CHECK_EQUAL(run(IO, COMMAND(NVME_FLUSH, .nsid = nsid)), status);
        CHECK_EQUAL(run(ADMIN, COMMAND(NVME_FORMAT, .nsid = nsid)), status);
        CHECK_EQUAL(run(ADMIN, COMMAND(NVME_GET_FEATURES, .nsid = nsid, .cdw10 = NVME_FEATURE_ERROR_RECOVERY)), status);
        CHECK_EQUAL(run(ADMIN, identify_command(NVME_IDENTIFY_DESCRIPTORS, nsid)), status);
        if (nsid > 2) {
            CHECK_EQUAL(run(ADMIN, DELETE(nsid)), status);
            CHECK_EQUAL(attach(nsid), status);
        }
    }
    CHECK_EQUAL(run(ADMIN, DELETE(0)), NVME_INVALID_NAMESPACE);
    CHECK_EQUAL(attach(NVME_ALL_NAMESPACES), NVME_INVALID_NAMESPACE);
}

TEST("Identify tells attached, allocated and unallocated namespaces apart") {
    make_one_of_each();
    CHECK_LIST(NVME_IDENTIFY_ACTIVE_NAMESPACES, 0, 1, 0);
    CHECK_LIST(NVME_IDENTIFY_ALLOCATED_NAMESPACES, 0, 1, 2, 0);
    CHECK_LIST(NVME_IDENTIFY_ALLOCATED_NAMESPACES, 1, 2, 0);
    CHECK(is_blank(identify(NVME_IDENTIFY_NAMESPACE, 2)) && is_blank(allocated(3)));
    CHECK_EQUAL(allocated(2)->nsze, SMALL);
    const struct nvme_namespace_data* common = identify(NVME_IDENTIFY_NAMESPACE, NVME_ALL_NAMESPACES);
    CHECK(common->nsze == 0 && common->lbaf[0].lbads == 9);

    const uint16_t id = controller()->cntlid;
    const struct nvme_controller_list* list = identify(NVME_IDENTIFY_ATTACHED_CONTROLLERS, 1);
    CHECK(list->count == 1 && list->ids[0] == id);
    CHECK(is_blank(identify(NVME_IDENTIFY_ATTACHED_CONTROLLERS, 2)));
    list = identify(NVME_IDENTIFY_CONTROLLERS, 0);
    CHECK(list->count == 1 && list->ids[0] == id);
    CHECK_RUNS(ADMIN, COMMAND(NVME_IDENTIFY, .cdw10 = (id + 1) << 16 | NVME_IDENTIFY_CONTROLLERS));
    CHECK(is_blank(data));
}

TEST("a deletion waits for the I/O before it, and the I/O that waits for it finds no namespace") {
    CHECK_RUNS(ADMIN, DELETE(NVME_ALL_NAMESPACES));
    create_attached(free_blocks());
    const uint16_t earlier = submit(IO, long_read());
    sleep_ticks(50UL * MICROSECOND);
    submit(ADMIN, DELETE(1));
    sleep_ticks(50UL * MICROSECOND);
    submit(IO, block_command(NVME_WRITE, 0, BLOCKS_PER_PAGE));
    CHECK(!has_entry(IO) && !has_entry(ADMIN));
    CHECK_EQUAL(take(IO), NVME_SUCCESS);
    CHECK_EQUAL(last.id, earlier);
    CHECK_EQUAL(take(IO), NVME_INVALID_FIELD);
    CHECK_EQUAL(take(ADMIN), NVME_SUCCESS);
    CHECK_RUNS(ADMIN, DELETE(NVME_ALL_NAMESPACES)); /* There are none, which is no error. */
}
