#include "firmware/apps/storage/library/drive.h"

#include "firmware/abi/nvme_data.h"
#include "firmware/apps/storage/library/threads.h"
#include "firmware/runtime/cpu.h"

enum { NAMESPACE = 1 };

static enum nvme_status (*execute)(struct request* request);
static uint64_t capacity; /* in pages */
static uint32_t page_blocks;

void drive_open(const struct services* services) {
    execute = services->execute;
    const struct nvme_namespace_data* data = heap_take(sizeof *data, "Identify");
    const enum nvme_status status = execute(&(struct request){
        .kind = REQUEST_ADMIN,
        .command = {.opcode = NVME_IDENTIFY, .nsid = NAMESPACE, .cdw10 = NVME_IDENTIFY_NAMESPACE},
        .data = (uintptr_t)data,
        .length = sizeof *data,
    });
    if (status == NVME_ABORTED_BY_HOST)
        fail("this machine has no drive; choose a platform such as ssd-plain");
    if (status != NVME_SUCCESS)
        fail("Identify ended with status %#x", status);
    page_blocks = PAGE_SIZE >> data->lbaf[data->flbas & NVME_FORMAT_INDEX_MASK].lbads;
    capacity = data->nsze / page_blocks;
}

void drive_require(uint64_t pages) {
    if (pages > capacity)
        fail("the drive is too small: %lu KiB are needed, and it has %lu; raise ssd.capacity", pages * PAGE_SIZE >> 10,
             capacity * PAGE_SIZE >> 10);
}

static void transfer(uint8_t opcode, uint64_t page, uint64_t count, uintptr_t memory) {
    /* Aligned to its size, so that it lies in one page. */
    _Alignas(DRIVE_BURST_PAGES * sizeof(uint64_t)) uint64_t prp_list[DRIVE_BURST_PAGES];
    for (uint64_t done = 0; done < count; done += DRIVE_BURST_PAGES) {
        const uint64_t lba = (page + done) * page_blocks;
        const uint32_t pages = least(count - done, DRIVE_BURST_PAGES), blocks = pages * page_blocks;
        const enum nvme_status status = execute(&(struct request){
            .kind = REQUEST_IO,
            .command = {.opcode = opcode, .nsid = NAMESPACE, .cdw10 = lba, .cdw11 = lba >> 32, .cdw12 = blocks - 1},
            .data = memory + done * PAGE_SIZE,
            .prp_list = (uintptr_t)prp_list,
            .length = pages * PAGE_SIZE,
        });
        if (status != NVME_SUCCESS)
            fail("the %s of %u blocks at LBA %lu ended with status %#x", opcode == NVME_READ ? "read" : "write", blocks,
                 lba, status);
    }
}

void drive_read(uint64_t page, uint64_t count, void* memory) {
    transfer(NVME_READ, page, count, (uintptr_t)memory);
}

void drive_write(uint64_t page, uint64_t count, const void* memory) {
    transfer(NVME_WRITE, page, count, (uintptr_t)memory);
}

void drive_flush(void) {
    const enum nvme_status status =
        execute(&(struct request){.kind = REQUEST_IO, .command = {.opcode = NVME_FLUSH, .nsid = NAMESPACE}});
    if (status != NVME_SUCCESS)
        fail("a flush ended with status %#x", status);
}
