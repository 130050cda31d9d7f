/* The table of namespaces (6.1). Each is one run of logical pages. The table is in the drive's record, so a change is
 * atomic. Whoever changes it has paused I/O, and needs the drive unlocked. */
#pragma once

#include "firmware/ssd/buffer/buffer.h"
#include "firmware/ssd/nvme/record.h"

static inline bool namespaces_are_managed(void) {
    return config.spare_nsids > 0;
}

static inline uint32_t last_nsid(void) {
    return config.namespaces + config.spare_nsids;
}

static inline bool nsid_is_valid(uint32_t nsid) {
    return nsid - 1 < last_nsid();
}

/* The NSID must be valid. */
static inline const struct namespace_entry* namespace_of(uint32_t nsid) {
    return &record.namespaces.entries[nsid - 1];
}

static inline uint32_t namespace_format(uint32_t nsid) {
    return record.namespaces.lba_formats[nsid - 1];
}

/* A block has 2 to this power of sectors. The table's sizes are in sectors. */
static inline uint32_t namespace_shift(uint32_t nsid) {
    return nvme_sector_shift(namespace_format(nsid));
}

/* The status of a command that needs its namespace to have come as far as `state` (6.1.5). */
static inline enum nvme_status namespace_check(uint32_t nsid, enum namespace_state state) {
    if (!nsid_is_valid(nsid))
        return NVME_INVALID_NAMESPACE;
    return namespace_of(nsid)->state >= state ? NVME_SUCCESS : NVME_INVALID_FIELD;
}

static inline uint32_t namespace_pages(uint32_t nsid) {
    return (namespace_of(nsid)->blocks + SSD_SECTORS_PER_PAGE - 1) / SSD_SECTORS_PER_PAGE;
}

/* Gives a new drive its namespaces. False if those in the record overlap or do not fit, and are replaced so. */
bool namespaces_start(void);
/* Frees the pages of no namespace, which a cut in a deletion may have left. */
void namespaces_sweep(void);
uint32_t namespaces_allocated(void);
uint32_t namespaces_unallocated_pages(void);

/* The new one is not attached, and reads as zeros. */
enum nvme_status namespace_create(uint64_t blocks, uint32_t lba_format, uint32_t* nsid);
enum nvme_status namespace_attach(uint32_t nsid, bool attached);
/* The rest also take NVME_ALL_NAMESPACES. All but deletion leave out those that are not attached. */
enum nvme_status namespace_delete(uint32_t nsid);
enum nvme_status namespace_empty(uint32_t nsid);
/* False if one is too small for a block of that format. */
bool namespace_fits_format(uint32_t nsid, uint32_t lba_format);
/* It must have been emptied, or a cut would leave old data under the new format. */
enum nvme_status namespace_set_format(uint32_t nsid, uint32_t lba_format);
