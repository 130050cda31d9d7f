/* A record's value follows from the store's seed, its key and its version, so that any read can be verified. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { RECORD_SIZE = 1024, VALUE_WORDS = RECORD_SIZE / sizeof(uint64_t) - 1 };

struct record {
    uint32_t key;
    uint32_t version; /* how often it has been updated */
    uint64_t value[VALUE_WORDS];
};

void record_make(struct record* record, uint64_t seed, uint32_t key, uint32_t version);
void record_copy(struct record* to, const struct record* from);
/* Whether it is some version of this key's. */
bool record_is_sound(const struct record* record, uint64_t seed, uint32_t key);
