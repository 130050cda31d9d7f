/* What each design does to one page. No primary is transformed in place: the result goes to the shadow, the page's
 * record says so, and only then is it copied. So a cut tears nothing, and recovery needs no key. */
#pragma once

#include "firmware/host/kernel/pmo/pmo.h"

/* Verifies a page, and returns its plaintext for a process to map. `frame` is for a design that maps RAM. */
uint8_t* page_load(struct pmo* pmo, uint64_t page, uint8_t* frame);

/* These are for `tags_transact`. The first logs the page's next contents, which must not change until the commit. */
void page_log_change(struct pmo* pmo, uint64_t page, const uint8_t* plaintext);
/* Gives a page that has never been written its zeros, at once. */
void page_log_zeros(struct pmo* pmo, uint64_t page);
/* Gives a page the tag that psync put off. `plaintext` is that of the primary, or NULL. */
void page_log_late_tag(struct pmo* pmo, uint64_t page, const uint8_t* plaintext);
bool page_is_untagged(const struct pmo* pmo, uint64_t page);

/* Of a page that is loaded, and so whose primary is plaintext. */
void page_verify_primary(struct pmo* pmo, uint64_t page);
/* Leaves none of its plaintext in persistent memory. */
void page_seal(struct pmo* pmo, uint64_t page);

/* Without the key: finishes what a cut interrupted, and clears all plaintext but a primary's, or else that too. */
void page_recover(const struct pmo* pmo, uint64_t page, bool destroys);
