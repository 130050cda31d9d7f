/* An object's redo log, by which pages, records and tags change as one. Carrying it out needs no key. */
#pragma once

#include "firmware/host/kernel/pmo/pmo.h"

enum { LOG_TAG = 1, LOG_RECORD = 2, LOG_COPY = 4 /* of the shadow to the primary */ };

/* The slot of a page's tag is the page's number. */
struct log_entry {
    uint32_t slot, actions;
    uint64_t record;
    struct aes_block tag;
};

void log_add(struct pmo* pmo, struct log_entry entry);
/* What is to be copied must be on its way to being durable. If this fails, either nothing has changed or `pmo->error`
 * is set. */
void log_commit(struct pmo* pmo);
/* Finishes a commit that was interrupted. */
void log_recover(const struct pmo* pmo);

/* Not durable until the next barrier. */
void copy_shadow_to_primary(const struct pmo* pmo, uint64_t page);
