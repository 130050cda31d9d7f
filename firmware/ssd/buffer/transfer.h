/* Moving some of a page's sectors by DMA, a run of consecutive ones at a time. */
#pragma once

#include "firmware/ssd/buffer/buffer.h"

static inline sector_mask sectors_of(const struct page_access* access) {
    return ((1U << access->count) - 1) << access->first;
}

/* `local`, `from` and `to` are the addresses of the page's sector 0. A span is that of the access's first sector. */
enum nvme_status sectors_from_host(const struct page_access* access, uintptr_t local, enum ssd_cipher cipher);
enum nvme_status sectors_to_host(const struct page_access* access, sector_mask sectors, uintptr_t local,
                                 enum ssd_cipher cipher);
enum nvme_status sectors_copy(uint32_t page, sector_mask sectors, uintptr_t from, uintptr_t to, enum ssd_cipher cipher,
                              uint8_t key_slot);

enum nvme_status status_of_dma(enum ssd_job_status status);
