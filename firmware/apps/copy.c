/* copy FROM TO BLOCKS: copies blocks within the first namespace. It shows how a program for host.exec is written. */
#include "firmware/abi/nvme_data.h"
#include "firmware/host/program.h"

#include <stdio.h>
#include <stdlib.h>

/* Two pages, so that a command needs no list. */
static _Alignas(NVME_PAGE_SIZE) union {
    uint8_t bytes[2 * NVME_PAGE_SIZE];
    struct nvme_namespace_data identity;
} chunk;
static uint32_t block_size;

static enum nvme_status identify(const struct services* services) {
    struct request request = {
        .kind = REQUEST_ADMIN,
        .command = {.opcode = NVME_IDENTIFY, .nsid = 1, .cdw10 = NVME_IDENTIFY_NAMESPACE},
        .data = (uintptr_t)&chunk,
        .length = sizeof chunk.identity,
    };
    const enum nvme_status status = services->execute(&request);
    block_size = 1U << chunk.identity.lbaf[chunk.identity.flbas & NVME_FORMAT_INDEX_MASK].lbads;
    return status;
}

static enum nvme_status transfer(const struct services* services, uint8_t opcode, uint64_t lba, uint32_t blocks) {
    struct request request = {
        .kind = REQUEST_IO,
        .command = {.opcode = opcode, .nsid = 1, .cdw10 = lba, .cdw11 = lba >> 32, .cdw12 = blocks - 1},
        .data = (uintptr_t)&chunk,
        .length = blocks * block_size,
    };
    return services->execute(&request);
}

int program_main(int argc, char** argv, const struct services* services) {
    if (argc != 4) {
        puts("usage: copy FROM TO BLOCKS");
        return 2;
    }
    const uint64_t from = strtoul(argv[1], NULL, 0), to = strtoul(argv[2], NULL, 0), total = strtoul(argv[3], NULL, 0);
    enum nvme_status status = identify(services);
    const uint32_t at_once = sizeof chunk / block_size;
    for (uint64_t done = 0; done < total; done += at_once) {
        const uint32_t blocks = total - done < at_once ? total - done : at_once;
        if (status == NVME_SUCCESS)
            status = transfer(services, NVME_READ, from + done, blocks);
        if (status == NVME_SUCCESS)
            status = transfer(services, NVME_WRITE, to + done, blocks);
        if (status != NVME_SUCCESS) {
            printf("copy: status %#x after %lu blocks\n", status, done);
            return 1;
        }
    }
    printf("copied %lu blocks\n", total);
    return 0;
}
