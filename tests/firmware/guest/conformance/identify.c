/* What the drive says of itself (NVM Express 1.4, 5.15 and 5.25). It must have three namespaces, and may have spare
 * NSIDs. */
#include "firmware/abi/security.h"
#include "firmware/abi/ssd.h"
#include "tests/firmware/guest/bare_host.h"

#include <ctype.h>
#include <string.h>

static bool is_text(const char* field, size_t size) {
    for (size_t index = 0; index < size; ++index)
        if (!isprint((unsigned char)field[index]))
            return false;
    return field[0] != ' ';
}

static uint32_t last_nsid(void) {
    return identify_controller()->nn;
}

TEST("Identify Controller agrees with configuration space, and has what a driver needs") {
    const struct nvme_controller_data* about = identify(NVME_IDENTIFY_CONTROLLER, 0);
    CHECK_EQUAL(about->vid, read16(drive.config + PCI_VENDOR));
    CHECK_EQUAL(about->ssvid, read16(drive.config + PCI_SUBSYSTEM));
    CHECK_EQUAL(about->ver, get(NVME_VS));
    CHECK(is_text(about->sn, sizeof about->sn) && is_text(about->mn, sizeof about->mn) &&
          is_text(about->fr, sizeof about->fr));
    CHECK(strncmp(about->subnqn, "nqn.", 4) == 0);
    CHECK_EQUAL(about->sqes << 8 | about->cqes, 0x6644);
    CHECK(about->wctemp > 0 && about->cctemp > about->wctemp);
    CHECK_EQUAL(about->oacs & ~NVME_OACS_FIRMWARE, about->nn > 3 ? 0x1b : 0x13);
    CHECK_EQUAL(about->oncs, about->sgls ? 0x1df : 0x5c); /* D-Shield hides what works on the data, and SGLs. */
    CHECK(about->lpa == 0xe && about->edstt > 0);
}

TEST("only a volatile buffer is a write cache, which the host may turn off") {
    const struct nvme_controller_data* about = identify(NVME_IDENTIFY_CONTROLLER, 0);
    printf("buffer kind %u, encryption %u\n", about->buffer_kind, about->encryption);
    CHECK_EQUAL(about->vwc & 1, about->buffer_kind == SSD_BUFFER_VOLATILE);
    if (about->vwc & 1) {
        CHECK_EQUAL(get_feature(NVME_FEATURE_WRITE_CACHE, 0), 1);
        set_feature(NVME_FEATURE_WRITE_CACHE, 0);
        CHECK_EQUAL(get_feature(NVME_FEATURE_WRITE_CACHE, 0), 0);
        write_blocks(1, 5, 20, 1);
        CHECK(reads_as(1, 5, 20, 1));
    } else {
        CHECK_EQUAL(run(ADMIN, COMMAND(NVME_GET_FEATURES, .cdw10 = NVME_FEATURE_WRITE_CACHE)), NVME_INVALID_FIELD);
        CHECK_EQUAL(run(ADMIN, COMMAND(NVME_SET_FEATURES, .cdw10 = NVME_FEATURE_WRITE_CACHE)), NVME_INVALID_FIELD);
    }
}

TEST("each namespace has plain 512-byte blocks that read as zeros when deallocated") {
    for (uint32_t nsid = 1; nsid <= 3; ++nsid) {
        const struct nvme_namespace_data* space = identify(NVME_IDENTIFY_NAMESPACE, nsid);
        CHECK(space->nsze > 0 && space->ncap == space->nsze && space->nuse <= space->ncap);
        CHECK_EQUAL(space->flbas | space->dps | space->lbaf[0].ms, 0);
        CHECK_EQUAL(space->lbaf[0].lbads, 9);
        CHECK_EQUAL(space->dlfeat & 7, 1);
    }
}

TEST("the list of namespaces starts after the one named") {
    for (uint32_t after = 0; after <= 4; ++after) {
        const uint32_t* list = identify(NVME_IDENTIFY_ACTIVE_NAMESPACES, after);
        for (uint32_t index = 0; index < 4; ++index)
            CHECK_EQUAL(list[index], after + index < 3 ? after + index + 1 : 0);
    }
}

TEST("each namespace has a UUID of its own") {
    uint8_t first[20];
    memcpy(first, identify(NVME_IDENTIFY_DESCRIPTORS, 1), sizeof first);
    CHECK(first[0] == 3 && first[1] == 16);
    CHECK(memcmp(first, identify(NVME_IDENTIFY_DESCRIPTORS, 2), sizeof first) != 0);
}

TEST("the structures of revision 2.0 show ready namespaces of the NVM command set, and no other set") {
    static const uint8_t command_set[] = {4, 1, 0, 0, 0, 0};
    CHECK(memcmp((const uint8_t*)identify(NVME_IDENTIFY_DESCRIPTORS, 1) + 20, command_set, sizeof command_set) == 0);
    CHECK_EQUAL(((const uint8_t*)identify(NVME_IDENTIFY_INDEPENDENT_NAMESPACE, 1))[14], 1);
    const uint32_t* list = identify(NVME_IDENTIFY_SET_ACTIVE_NAMESPACES, 1);
    CHECK(list[0] == 2 && list[1] == 3 && list[2] == 0);
    CHECK(holds_blocks(identify(NVME_IDENTIFY_SET_NAMESPACE, 1), 0, BLOCKS_PER_PAGE, 0));
    CHECK(holds_blocks(identify(NVME_IDENTIFY_SET_CONTROLLER, 0), 0, BLOCKS_PER_PAGE, 0));
    for (uint32_t what = NVME_IDENTIFY_SET_NAMESPACE; what <= NVME_IDENTIFY_SET_ACTIVE_NAMESPACES; ++what)
        CHECK_EQUAL(run(ADMIN, COMMAND(NVME_IDENTIFY, .nsid = 1, .cdw10 = what, .cdw11 = 2 << 24)), NVME_INVALID_FIELD);
    CHECK_EQUAL(run(ADMIN, identify_command(NVME_IDENTIFY_INDEPENDENT_NAMESPACE, 0)), NVME_INVALID_NAMESPACE);
}

TEST("Identify refuses a namespace or a page that does not exist") {
    CHECK_EQUAL(run(ADMIN, identify_command(0xee, 0)), NVME_INVALID_FIELD);
    CHECK_EQUAL(run(ADMIN, identify_command(NVME_IDENTIFY_ACTIVE_NAMESPACES, 0xfffffffe)), NVME_INVALID_NAMESPACE);
    const uint32_t absent[] = {0, last_nsid() + 1};
    for (uint32_t index = 0; index < COUNT(absent); ++index) {
        CHECK_EQUAL(run(ADMIN, identify_command(NVME_IDENTIFY_NAMESPACE, absent[index])), NVME_INVALID_NAMESPACE);
        CHECK_EQUAL(run(ADMIN, identify_command(NVME_IDENTIFY_DESCRIPTORS, absent[index])), NVME_INVALID_NAMESPACE);
    }
    CHECK_EQUAL(run(ADMIN, identify_command(NVME_IDENTIFY_DESCRIPTORS, NVME_ALL_NAMESPACES)), NVME_INVALID_NAMESPACE);
}

TEST("namespace management and its pages come with spare NSIDs, and not without") {
    const bool managed = last_nsid() > 3;
    const enum nvme_status refusal = managed ? NVME_INVALID_FIELD : NVME_INVALID_OPCODE;
    CHECK_EQUAL(run(ADMIN, COMMAND(NVME_NAMESPACE_MANAGEMENT, .cdw10 = 0xf)), refusal);
    CHECK_EQUAL(run(ADMIN, COMMAND(NVME_NAMESPACE_ATTACHMENT, .cdw10 = 0xf)), refusal);
    CHECK_EQUAL(run(ADMIN, identify_command(NVME_IDENTIFY_NAMESPACE, NVME_ALL_NAMESPACES)),
                managed ? NVME_SUCCESS : NVME_INVALID_NAMESPACE);
    for (uint32_t what = NVME_IDENTIFY_ALLOCATED_NAMESPACES; what <= NVME_IDENTIFY_CONTROLLERS; ++what)
        CHECK_EQUAL(run(ADMIN, identify_command(what, 1)), managed ? NVME_SUCCESS : NVME_INVALID_FIELD);
}

TEST("security protocol 0 lists the protocols within the length asked, and others are refused") {
    enum { COUNT_AT = 7, LIST_AT = 8 };
    memset(data, 0xff, 512);
    CHECK_RUNS(ADMIN, COMMAND(NVME_SECURITY_RECEIVE, .cdw11 = LIST_AT));
    CHECK_EQUAL(data[LIST_AT], 0xff);
    CHECK_RUNS(ADMIN, COMMAND(NVME_SECURITY_RECEIVE, .cdw11 = 512));
    CHECK(data[COUNT_AT] >= 2 && data[LIST_AT] == 0 && data[LIST_AT + data[COUNT_AT] - 1] == SECURITY_PROTOCOL);
    CHECK_EQUAL(run(ADMIN, COMMAND(NVME_SECURITY_RECEIVE, .cdw10 = 0x20 << 24, .cdw11 = 512)), NVME_INVALID_FIELD);
    CHECK_EQUAL(run(ADMIN, COMMAND(NVME_SECURITY_SEND, .cdw11 = 512)), NVME_INVALID_FIELD);
}
