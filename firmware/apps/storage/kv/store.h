/* Records on the drive in the order of their loading, behind a hashed index. Keys are 1 to the number of records. */
#pragma once

#include "firmware/apps/storage/kv/record.h"

/* The label's fields. */
struct store {
    uint64_t seed;
    uint64_t records;
    uint64_t updates; /* by the runs that finished, so the versions add up to no less */
};

/* In place of whatever the drive holds. */
void store_load(uint64_t records, uint64_t seed);

/* With a cache of so many pages; or if that is zero, of a quarter of the store. */
const struct store* store_open(uint64_t cache_pages);

/* These two are for any thread. They fail if the record is damaged, or is not the version that was last seen. */
void store_read(uint32_t key, struct record* copy);
void store_update(uint32_t key);

/* Ends a run: makes its updates durable, counts them in the label, and returns their number. */
uint64_t store_commit(void);
