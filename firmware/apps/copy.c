/* copy FROM TO BLOCKS: copies blocks within the first namespace. It shows how a program for host.exec is written. */
#include "firmware/host/program.h"

#include <stdio.h>
#include <stdlib.h>

enum { CHUNK_BLOCKS = 16 };

static enum nvme_status transfer(const struct services* services, uint8_t opcode, uint64_t lba, uint32_t blocks) {
    /* Two pages at most, so it needs no list. */
    static _Alignas(NVME_PAGE_SIZE) uint8_t chunk[CHUNK_BLOCKS * NVME_BLOCK_SIZE];
    struct request request = {
        .kind = REQUEST_IO,
        .command = {.opcode = opcode, .nsid = 1, .cdw10 = lba, .cdw11 = lba >> 32, .cdw12 = blocks - 1},
        .data = (uintptr_t)chunk,
        .length = blocks * NVME_BLOCK_SIZE,
    };
    return services->execute(&request);
}

int program_main(int argc, char** argv, const struct services* services) {
    if (argc != 4) {
        puts("usage: copy FROM TO BLOCKS");
        return 2;
    }
    const uint64_t from = strtoul(argv[1], NULL, 0), to = strtoul(argv[2], NULL, 0), total = strtoul(argv[3], NULL, 0);
    for (uint64_t done = 0; done < total; done += CHUNK_BLOCKS) {
        const uint32_t blocks = total - done < CHUNK_BLOCKS ? total - done : CHUNK_BLOCKS;
        enum nvme_status status = transfer(services, NVME_READ, from + done, blocks);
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
