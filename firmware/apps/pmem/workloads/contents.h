/* The values that workloads store, and a digest by which to compare two collections of them. */
#pragma once

#include "firmware/runtime/hash.h"

/* All of a value follows from its stamp, which is its first word, so a model needs to keep only that. */
struct value {
    uint64_t words[8];
};

static inline void fill_words(uint64_t* words, size_t count, uint32_t stamp) {
    for (size_t index = 0; index < count; ++index)
        words[index] = stamp + index * 0x9e3779b97f4a7c15;
}

static inline void value_fill(struct value* value, uint32_t stamp) {
    fill_words(value->words, sizeof value->words / sizeof *value->words, stamp);
}

/* The same whatever the order in which the entries were added. */
struct contents {
    uint64_t entries;
    uint64_t digest;
};

static inline void contents_add(struct contents* contents, uint64_t key, const void* bytes, size_t size) {
    ++contents->entries;
    contents->digest += hash_bytes(key, bytes, size);
}

/* In the form of a structure's visitor. */
static inline void contents_add_value(void* contents, uint64_t key, const void* value) {
    contents_add(contents, key, value, sizeof(struct value));
}

static inline void contents_add_stamp(struct contents* contents, uint64_t key, uint32_t stamp) {
    struct value value;
    value_fill(&value, stamp);
    contents_add_value(contents, key, &value);
}
