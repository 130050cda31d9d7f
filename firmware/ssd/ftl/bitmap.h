/* A set of small numbers, in which the next member is found without visiting those between. Of a 2 TiB drive's half a
 * million segments, a search reads about 130 words at most. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { BITMAP_WORD_BITS = 64 };

struct bitmap {
    uint64_t* words;
    uint64_t* summary; /* a bit for each of `words` that is not zero */
    uint32_t size;
};

/* An empty set, for the numbers below `size`. */
struct bitmap bitmap_reserve(uint32_t size);

static inline bool bitmap_has(const struct bitmap* bitmap, uint32_t number) {
    return bitmap->words[number / BITMAP_WORD_BITS] >> number % BITMAP_WORD_BITS & 1;
}

void bitmap_add(struct bitmap* bitmap, uint32_t number);
void bitmap_remove(struct bitmap* bitmap, uint32_t number);
/* The least member from `number` on, or else the size. `number` may be the size too. */
uint32_t bitmap_next(const struct bitmap* bitmap, uint32_t number);
