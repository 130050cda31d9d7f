/* The host's pages, as the write buffer and the flash hold them together. The buffer's sectors are always the newer.
 *
 * policy.h says on which side of the buffer a sector passes through the cipher. */
#pragma once

#include "firmware/abi/nvme.h"
#include "firmware/ssd/ftl/ftl.h"

/* Up to a page of the host's memory, which goes on at `next` if it crosses a page boundary. */
struct host_span {
    uint64_t address;
    uint64_t next;
    bool is_local; /* it is the controller's own memory instead, and contiguous */
};

/* Consecutive sectors of one logical page. */
struct page_access {
    struct host_span host;
    uint32_t page;
    uint8_t first, count;
    uint8_t key_slot; /* or for a write, NO_DATA or UNREADABLE */
    bool durable;     /* do not leave it in a volatile buffer, nor read it from one */
};

void buffer_start(void);

/* Finds what the buffer holds. It must be unlocked, and the keys loaded. False, and it stays closed, if it has lost
 * sectors and the flash cannot be told which. */
bool buffer_open(void);
/* Whether it was found since power-on that the hold-up energy had run out. */
bool buffer_has_lost_data(void);
uint32_t buffer_slots_in_use(void);
/* While it is closed: frees every slot, whatever its tag says. */
void buffer_wipe(void);
/* Ends all use of the buffer and the keys. No command may be under way. */
void buffer_close(void);

/* Moves the running task to the core that has a page, and returns the one that it has left. The next two calls may be
 * made on any core, and are cheapest on that one. All others are for the main core. */
uint32_t buffer_visit(uint32_t page);
/* After an Unrecovered Read Error, `access->first` is the first sector that could not be read. */
enum nvme_status buffer_read(struct page_access* access);
enum nvme_status buffer_write(const struct page_access* access);
/* For a page of DRAM that has been a local span. A drive that encrypts must leave no plaintext there. */
void buffer_forget_copy(void* page);
/* Whole pages, which then read as zeros. */
enum nvme_status buffer_discard(uint32_t first, uint32_t end);

/* Returns when what the buffer now holds of these pages is on flash. */
enum nvme_status buffer_drain(uint32_t first, uint32_t end);
/* Moves all that the buffer holds to flash. Writes wait meanwhile. */
enum nvme_status buffer_drain_all(void);
/* Does that if it can, and overwrites any plaintext that should not stay. True if no data is left. */
bool buffer_empty(void);
/* Overwrites what free slots still hold. */
void buffer_scrub_all(void);

/* The buffer drains and scrubs when no command is under way. */
void buffer_command_begins(void);
void buffer_command_ends(void);
