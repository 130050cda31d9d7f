/* Orphans: pages that were programmed whole, and whose spare areas no longer say what they hold. One may be the newest
 * version of a logical page, so recovery must not pass over it as it does a torn page. Its name is kept in two other
 * places: the spare area of the next program, and for a recent one retained memory. */
#pragma once

#include "firmware/ssd/ftl/log.h"

struct orphan {
    uint32_t physical;
    uint32_t logical;       /* if it has a sequence */
    uint64_t sequence;      /* zero until it has been named */
    uint64_t after, before; /* its sequence lies between those of its sound neighbours in the block */
};

/* While the log is first read: a block's pages in order. `after` is the sequence of the last sound one, or zero. */
void orphans_add(uint32_t physical, uint64_t after);
void orphans_bound(const struct block* block, uint64_t before);
bool orphans_exist(void);

/* Then, if there are any: each sound page of the log again, between the other two calls. */
void orphans_begin_naming(void);
void orphans_consult(const struct spare* spare);
void orphans_end_naming(void (*named)(const struct orphan*));
bool orphan_is_named(uint32_t physical);

/* With the map loaded: false if one that has no name may be a page of the log. */
bool orphans_are_accounted_for(void);
/* Has their blocks collected, before their names are forgotten. */
void orphans_collect(void);
