/* Random numbers by position, so that it does not matter which thread draws one, or when. */
#pragma once

#include "firmware/runtime/hash.h"

static inline uint64_t random_at(uint64_t seed, uint64_t position) {
    return hash_word(hash_word(seed) + position);
}

/* The product of two fractions of 2^64, or of one and an integer: a random word times n is a number below n. */
static inline uint64_t multiply_high(uint64_t a, uint64_t b) {
    return (unsigned __int128)a * b >> 64;
}
