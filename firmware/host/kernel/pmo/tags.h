/* An object's tree of tags. A leaf is a page's tag, and each tag above is a MAC of sixteen below, so that an old page
 * does not pass with its old tag. Zero stands for a page, or a subtree, that has never been written.
 *
 * One path from the root is kept, verified. Changes to it go to the log, and must come in the order of the pages. */
#pragma once

#include "firmware/host/kernel/pmo/log.h"

/* What a MAC is of, in the top byte of its first word. */
enum tag_purpose { TAG_OF_PAGE = 1, TAG_OF_NODE };

static inline bool tags_match(struct aes_block one, struct aes_block other) {
    return ((one.low ^ other.low) | (one.high ^ other.high)) == 0;
}

/* Logs the root of an object that has no pages yet. */
void tags_create(struct pmo* pmo);
/* Takes the root, and fails if it is not this object's. */
void tags_open(struct pmo* pmo);

struct aes_block tags_get(struct pmo* pmo, uint64_t page);
/* Logs an entry for a page, and if that has LOG_TAG, puts the tag in the tree. */
void tags_log(struct pmo* pmo, struct log_entry entry);
/* Calls `change`, and commits what that has logged, with the tags above it. If either fails, the change is undone or
 * `pmo->error` is set. */
void tags_transact(struct pmo* pmo, void (*change)(void* pmo));
