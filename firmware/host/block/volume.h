/* A namespace, as a layer shows it. */
#pragma once

#include "firmware/abi/mailbox.h"
#include "firmware/runtime/list.h"

enum { SECTOR_SIZE = NVME_BLOCK_SIZE, PAGE_SECTORS = NVME_PAGE_SIZE / SECTOR_SIZE, MOST_NAMESPACES = 16 };

struct volume {
    uint16_t drive;
    uint32_t nsid;
    uint64_t raw_sectors;  /* of the namespace; zero if it is not active, or has large blocks */
    uint64_t sectors;      /* that the layer offers */
    bool has_large_blocks; /* of more than a sector, which no layer serves */
    bool has_write_cache;
    /* Its share of layer_memory. */
    uint8_t* memory;
    size_t memory_size;

    uint32_t users;
    bool claimed;
    struct list waiters;
};

/* Any number of tasks may have entered a volume, or one may have claimed it. A claim goes before new users. */
void volume_enter(struct volume* volume);
void volume_leave(struct volume* volume);
void volume_claim(struct volume* volume);
void volume_release(struct volume* volume);

/* What the drive would say of a command's range. Also refuses data that are not all in the request's buffer. */
enum nvme_status volume_check(const struct volume* volume, const struct request* request);

/* The range of a Dataset Management command, whose list may lie at any address. */
struct nvme_range range_of(const struct request* request, uint32_t index);
