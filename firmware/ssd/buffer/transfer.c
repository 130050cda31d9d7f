#include "firmware/ssd/buffer/transfer.h"

enum nvme_status status_of_dma(enum ssd_job_status status) {
    if (status == SSD_JOB_OK)
        return NVME_SUCCESS;
    return status == SSD_JOB_NO_KEY ? NVME_ACCESS_DENIED : NVME_DATA_TRANSFER_ERROR;
}

/* `whole` is the job for all of the page; its host side starts at sector `host_first`. */
static enum nvme_status move_runs(const struct ssd_dma_job* whole, uint32_t sectors, uint32_t host_first) {
    while (sectors) {
        const uint32_t first = __builtin_ctz(sectors);
        const uint32_t count = __builtin_ctz(~(sectors >> first));
        sectors &= ~0U << (first + count);

        struct ssd_dma_job run = *whole;
        run.source += first * SSD_SECTOR_SIZE;
        run.destination += first * SSD_SECTOR_SIZE;
        run.sector += first;
        run.length = count * SSD_SECTOR_SIZE;
        if (run.route != SSD_DMA_LOCAL) {
            const uint64_t start = run.route == SSD_DMA_FROM_HOST ? whole->source : whole->destination;
            const uint64_t offset = start % NVME_PAGE_SIZE + (first - host_first) * SSD_SECTOR_SIZE;
            *(run.route == SSD_DMA_FROM_HOST ? &run.source : &run.destination) =
                offset < NVME_PAGE_SIZE ? start - start % NVME_PAGE_SIZE + offset
                                        : run.host_next + offset - NVME_PAGE_SIZE;
        }
        const enum ssd_job_status status = dma_run(&run);
        if (status != SSD_JOB_OK)
            return status_of_dma(status);
    }
    return NVME_SUCCESS;
}

static struct ssd_dma_job job_for(uint32_t page, uint64_t from, uint64_t to, enum ssd_cipher cipher, uint8_t key_slot) {
    return (struct ssd_dma_job){.source = from,
                                .destination = to,
                                .sector = (uint64_t)page * SSD_SECTORS_PER_PAGE,
                                .cipher = cipher,
                                .key_slot = key_slot};
}

enum nvme_status sectors_from_host(const struct page_access* access, uintptr_t local, enum ssd_cipher cipher) {
    struct ssd_dma_job job = job_for(access->page, access->host.address, local, cipher, access->key_slot);
    job.route = SSD_DMA_FROM_HOST;
    job.host_next = access->host.next;
    return move_runs(&job, sectors_of(access), access->first);
}

enum nvme_status sectors_to_host(const struct page_access* access, sector_mask sectors, uintptr_t local,
                                 enum ssd_cipher cipher) {
    struct ssd_dma_job job = job_for(access->page, local, access->host.address, cipher, access->key_slot);
    job.route = SSD_DMA_TO_HOST;
    job.host_next = access->host.next;
    return move_runs(&job, sectors, access->first);
}

enum nvme_status sectors_copy(uint32_t page, sector_mask sectors, uintptr_t from, uintptr_t to, enum ssd_cipher cipher,
                              uint8_t key_slot) {
    const struct ssd_dma_job job = job_for(page, from, to, cipher, key_slot);
    return move_runs(&job, sectors, 0);
}
