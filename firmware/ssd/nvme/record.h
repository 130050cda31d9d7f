/* What the drive keeps about itself, beyond the host's pages. There are two copies, because losing it would lose the
 * drive: an earlier record may say that it has no owner yet. */
#pragma once

#include "firmware/abi/security.h"
#include "firmware/abi/ssd.h"

#include <stdbool.h>

struct traffic {
    uint64_t commands;
    uint64_t blocks;
};

/* In this order, as each implies the one before. */
enum namespace_state { NAMESPACE_UNALLOCATED, NAMESPACE_ALLOCATED, NAMESPACE_ATTACHED };

/* All zeros while its NSID is unallocated. */
struct namespace_entry {
    uint64_t blocks;
    uint32_t first_page;
    uint32_t serial; /* tells it from all others that the drive has had */
    enum namespace_state state;
};

struct namespace_table {
    uint32_t created; /* in the drive's life; zero until the table is first filled */
    struct namespace_entry entries[SSD_MAX_NAMESPACES];
};

struct record {
    uint32_t format; /* of all that this firmware stores, on flash and in the buffer's tags */
    uint32_t saves;  /* tells the newer copy */
    bool running;    /* not shut down since it was last enabled */
    bool enrolled;   /* the key checks are the owner's */
    uint8_t key_checks[SECURITY_KEY_SLOTS][16];

    /* For the health log. A cut loses what was counted since the record was last saved. */
    struct traffic read, written;
    uint64_t power_cycles, unsafe_shutdowns, media_errors, errors, ticks_on;

    struct namespace_table namespaces;
};

extern struct record record;

/* False if it is damaged, or of a later format. */
bool record_load(void);
bool record_save(void);
uint64_t record_ticks_on(void);
