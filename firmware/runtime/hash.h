/* Hashes for checksums, buckets and random numbers. None resists an attacker. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* One step of SplitMix64. No two words have the same hash. */
static inline uint64_t hash_word(uint64_t word) {
    word += 0x9e3779b97f4a7c15;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 27) * 0x94d049bb133111eb;
    return word ^ word >> 31;
}

/* FNV-1a from a chosen start, mixed at the end so that every bit counts. */
static inline uint64_t hash_bytes(uint64_t start, const void* bytes, size_t size) {
    uint64_t hash = hash_word(start);
    for (size_t index = 0; index < size; ++index)
        hash = (hash ^ ((const uint8_t*)bytes)[index]) * 0x100000001b3;
    return hash_word(hash);
}
