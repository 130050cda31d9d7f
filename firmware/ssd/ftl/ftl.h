/* The flash translation layer: logical pages, each written out of place. It neither has nor needs a key.
 *
 * Every page on flash names its logical page and bears a sequence number, so the pages are their own log. The map is
 * stored as logical pages too, above the host's, and a checkpoint writes those that changed.
 *
 * It is all the main core's. Only the calls that read and write pages may be made on another. */
#pragma once

#include "firmware/abi/ssd_media.h"
#include "firmware/ssd/kernel/hardware.h"

struct batch;

struct page_state {
    sector_mask written; /* the others read as zeros */
    sector_mask damaged; /* lost to a read error; they stay so until they are written again */
};

static inline uint32_t ftl_host_pages(void) {
    return config.namespaces * config.pages_per_namespace;
}

static inline uint32_t ftl_record_page(uint32_t copy) {
    return ftl_host_pages() + copy;
}

/* Rebuilds the tables from flash. False if it cannot be told what the pages hold; nothing may then be written until
 * `ftl_wipe`. */
bool ftl_mount(void);
/* Lets folding and refresh begin, on a drive that is sound. */
void ftl_maintain(void);
/* Called when a block has been retired. */
extern void (*ftl_health_changed)(void);

struct page_state ftl_read(uint32_t logical, void* data);

/* Durable on return, and false if the flash is worn out. A page may have only one write or trim under way. */
bool ftl_write(uint32_t logical, const void* data, struct page_state state);
bool ftl_write_batch(const struct batch* batch);
bool ftl_trim(uint32_t first, uint32_t end);

/* How many pages the next batch should have. One with fewer is padded. */
uint32_t ftl_batch_size(void);

/* Shortens the next recovery. */
void ftl_checkpoint(void);

/* Erases every block that holds an old version of a page. The host must be kept waiting. False if one could not be. */
bool ftl_purge(void);
/* How much of `whole` the last purge has done, by its blocks. It is nothing once that has been forgotten. */
uint32_t ftl_purge_progress(uint32_t whole);
void ftl_forget_purge(void);

/* Forgets every page, the record's too, and erases every block in use. False if one could not be. */
bool ftl_wipe(void);

struct ftl_health {
    uint8_t spare_percent;
    uint8_t used_percent;
    bool worn_out;
};
struct ftl_health ftl_health(void);
