#include "firmware/host/provision.h"

#include "firmware/abi/board.h"
#include "firmware/abi/dshield.h"
#include "firmware/abi/nvme_data.h"
#include "firmware/host/nvme_driver.h"
#include "firmware/runtime/cpu.h"

#include <string.h>

enum { BLOCKS_PER_PAGE = NVME_PAGE_SIZE / NVME_BLOCK_SIZE };

static _Alignas(NVME_PAGE_SIZE) union {
    struct nvme_controller_data controller;
    struct nvme_namespace_data space;
    struct nvme_controller_list list;
} page;

static bool admin(uint32_t drive, uint8_t opcode, uint32_t nsid, uint32_t cdw10) {
    struct request request = {.kind = REQUEST_ADMIN,
                              .drive = drive,
                              .command = {.opcode = opcode, .nsid = nsid, .cdw10 = cdw10},
                              .data = (uintptr_t)&page,
                              .length = sizeof page};
    return nvme_execute(&request) == NVME_SUCCESS;
}

static uint64_t metadata_for(uint64_t blocks) {
    write64(BOARD_DSHIELD + DSHIELD_BLOCKS, blocks);
    return read64(BOARD_DSHIELD + DSHIELD_METADATA_BLOCKS);
}

/* The most, in whole pages, that each namespace can have. */
static uint64_t blocks_that_fit(uint32_t namespaces, uint64_t capacity) {
    uint64_t blocks = 0;
    for (uint64_t step = 1UL << (63 - __builtin_clzl(capacity | 1)); step >= BLOCKS_PER_PAGE; step /= 2)
        if (namespaces * (blocks + step) + metadata_for(blocks + step) <= capacity)
            blocks += step;
    return blocks;
}

/* A drive gives out the lowest identifier that is free. */
static bool create_namespace(uint32_t drive, uint32_t nsid, uint64_t blocks, uint16_t controller) {
    memset(&page, 0, sizeof page);
    page.space.nsze = page.space.ncap = blocks;
    if (!admin(drive, NVME_NAMESPACE_MANAGEMENT, 0, NVME_NAMESPACE_CREATE))
        return false;
    page.list.count = 1;
    page.list.ids[0] = controller;
    return admin(drive, NVME_NAMESPACE_ATTACHMENT, nsid, NVME_NAMESPACE_ATTACH);
}

/* The drive's last identifier is for the metadata, and is attached last. So after a cut this can begin again, and a
 * drive that has been laid out, perhaps by another machine, is left as it is. */
const char* create_metadata_namespace(uint32_t drive) {
    if (read64(BOARD_DSHIELD + DSHIELD_PROVISIONED) >> drive & 1)
        return NULL;
    if (!admin(drive, NVME_IDENTIFY, 0, NVME_IDENTIFY_CONTROLLER) || !(page.controller.oacs & NVME_OACS_NAMESPACES) ||
        page.controller.nn < 2)
        return "the drive cannot make a namespace for D-Shield's metadata";
    const uint32_t namespaces = least(page.controller.nn - 1, DSHIELD_MAX_NAMESPACES);
    const uint16_t controller = page.controller.cntlid;
    const bool write_cache = page.controller.vwc & 1;
    write64(BOARD_DSHIELD + DSHIELD_NAMESPACES, namespaces);
    const uint64_t blocks = blocks_that_fit(namespaces, page.controller.tnvmcap.low / NVME_BLOCK_SIZE);
    const uint64_t metadata = metadata_for(blocks);

    bool ok = blocks > 0 && admin(drive, NVME_IDENTIFY, namespaces + 1, NVME_IDENTIFY_NAMESPACE);
    if (ok && page.space.nsze == 0) {
        ok = admin(drive, NVME_NAMESPACE_MANAGEMENT, NVME_ALL_NAMESPACES, NVME_NAMESPACE_DELETE);
        for (uint32_t nsid = 1; ok && nsid <= namespaces + 1; ++nsid)
            ok = create_namespace(drive, nsid, nsid <= namespaces ? blocks : metadata, controller);
    }
    if (!ok)
        return "the drive refuses D-Shield's namespaces";

    /* The engine labels the drive when it is next enabled. */
    write64(BOARD_DSHIELD + DSHIELD_CREATE, drive | (write_cache ? DSHIELD_CREATE_WRITE_CACHE : 0));
    const char* error = nvme_connect(drive, 0);
    return error ? error : nvme_shut_down(drive);
}

void create_fused_cache(void) {
    write64(BOARD_DSHIELD + DSHIELD_FUSED_CACHE, BOARD_RAM + read64(BOARD_INVENTORY + INVENTORY_RAM_SIZE));
    write64(BOARD_DSHIELD + DSHIELD_SEAL, 1);
}
