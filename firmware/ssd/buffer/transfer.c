#include "firmware/ssd/buffer/transfer.h"

enum nvme_status status_of_dma(enum ssd_job_status status) {
    if (status == SSD_JOB_OK)
        return NVME_SUCCESS;
    return status == SSD_JOB_NO_KEY ? NVME_ACCESS_DENIED : NVME_DATA_TRANSFER_ERROR;
}

struct run {
    uint32_t first, count;
};

/* Takes the lowest run of consecutive sectors out of a mask, which must not be empty. */
static struct run take_run(uint32_t* sectors) {
    const uint32_t first = __builtin_ctz(*sectors);
    const uint32_t count = __builtin_ctz(~(*sectors >> first));
    *sectors &= ~0U << (first + count);
    return (struct run){first, count};
}

static struct ssd_dma_job job_for(uint32_t page, struct run run, enum ssd_cipher cipher, uint8_t key_slot) {
    return (struct ssd_dma_job){.sector = (uint64_t)page * SSD_SECTORS_PER_PAGE + run.first,
                                .length = run.count * SSD_SECTOR_SIZE,
                                .cipher = cipher,
                                .key_slot = key_slot};
}

/* Where the host has one of an access's sectors. */
static uint64_t host_address(const struct page_access* access, uint32_t sector) {
    const uint32_t skipped = (sector - access->first) * SSD_SECTOR_SIZE;
    const uint64_t offset = access->host.address % NVME_PAGE_SIZE + skipped;
    return offset < NVME_PAGE_SIZE || access->host.is_local ? access->host.address + skipped
                                                            : access->host.next + offset - NVME_PAGE_SIZE;
}

enum nvme_status sectors_from_host(const struct page_access* access, uintptr_t local, enum ssd_cipher cipher) {
    struct ssd_dma_job job =
        job_for(access->page, (struct run){access->first, access->count}, cipher, access->key_slot);
    job.route = access->host.is_local ? SSD_DMA_LOCAL : SSD_DMA_FROM_HOST;
    job.source = access->host.address;
    job.host_next = access->host.next;
    job.destination = local + access->first * SSD_SECTOR_SIZE;
    return status_of_dma(dma_run(&job));
}

enum nvme_status sectors_to_host(const struct page_access* access, sector_mask sectors, uintptr_t local,
                                 enum ssd_cipher cipher) {
    enum ssd_job_status status = SSD_JOB_OK;
    for (uint32_t left = sectors; left && status == SSD_JOB_OK;) {
        const struct run run = take_run(&left);
        struct ssd_dma_job job = job_for(access->page, run, cipher, access->key_slot);
        job.route = access->host.is_local ? SSD_DMA_LOCAL : SSD_DMA_TO_HOST;
        job.source = local + run.first * SSD_SECTOR_SIZE;
        job.destination = host_address(access, run.first);
        job.host_next = access->host.next;
        status = dma_run(&job);
    }
    return status_of_dma(status);
}

enum nvme_status sectors_copy(uint32_t page, sector_mask sectors, uintptr_t from, uintptr_t to, enum ssd_cipher cipher,
                              uint8_t key_slot) {
    enum ssd_job_status status = SSD_JOB_OK;
    for (uint32_t left = sectors; left && status == SSD_JOB_OK;) {
        const struct run run = take_run(&left);
        struct ssd_dma_job job = job_for(page, run, cipher, key_slot);
        job.route = SSD_DMA_LOCAL;
        job.source = from + run.first * SSD_SECTOR_SIZE;
        job.destination = to + run.first * SSD_SECTOR_SIZE;
        status = dma_run(&job);
    }
    return status_of_dma(status);
}
