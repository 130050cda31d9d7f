/* The NVM command set (6), and the gate that keeps it out while the drive is locked, unlocked or formatted. */
#pragma once

#include "firmware/ssd/nvme/command.h"

static inline bool namespace_exists(uint32_t nsid) {
    return nsid >= 1 && nsid <= config.namespaces;
}

static inline uint32_t namespace_first_page(uint32_t nsid) {
    return (nsid - 1) * config.pages_per_namespace;
}

static inline uint64_t namespace_blocks(void) {
    return (uint64_t)config.pages_per_namespace * SSD_SECTORS_PER_PAGE;
}

/* Waits for the I/O commands under way, and keeps later ones waiting until `io_resume`. */
void io_pause(void);
void io_resume(void);
