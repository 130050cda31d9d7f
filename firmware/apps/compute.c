/* A compute program of integer loops: sorting, sieving and multiplying matrices. */
#include "firmware/apps/common/compute.h"

#include <stdlib.h>

enum { ROUNDS = 100, KEYS = 32768, SIEVE = 262144, SIDE = 64 };

static uint32_t keys[KEYS];
static bool composite[SIEVE];
static int32_t left[SIDE][SIDE], right[SIDE][SIDE];

static int compare(const void* a, const void* b) {
    return (*(const uint32_t*)a > *(const uint32_t*)b) - (*(const uint32_t*)a < *(const uint32_t*)b);
}

static uint64_t sort_keys(void) {
    for (uint32_t index = 0; index < KEYS; ++index)
        keys[index] = next_random();
    qsort(keys, KEYS, sizeof *keys, compare);
    return keys[KEYS / 2];
}

static uint64_t count_primes(void) {
    uint64_t primes = 0;
    for (uint32_t number = 0; number < SIEVE; ++number)
        composite[number] = false;
    for (uint32_t number = 2; number < SIEVE; ++number) {
        primes += !composite[number];
        for (uint32_t multiple = 2 * number; !composite[number] && multiple < SIEVE; multiple += number)
            composite[multiple] = true;
    }
    return primes;
}

static uint64_t multiply_matrices(void) {
    uint64_t sum = 0;
    for (uint32_t cell = 0; cell < SIDE * SIDE; ++cell) {
        left[cell / SIDE][cell % SIDE] = next_random() % 256;
        right[cell / SIDE][cell % SIDE] = next_random() % 256;
    }
    for (uint32_t cell = 0; cell < SIDE * SIDE; ++cell) {
        int32_t product = 0;
        for (uint32_t step = 0; step < SIDE; ++step)
            product += left[cell / SIDE][step] * right[step][cell % SIDE];
        sum = sum * 31 + product;
    }
    return sum;
}

uint64_t compute(void) {
    uint64_t digest = 0;
    for (uint32_t round = 0; round < ROUNDS; ++round) {
        digest = digest_with(digest, sort_keys());
        digest = digest_with(digest, count_primes());
        digest = digest_with(digest, multiply_matrices());
    }
    return digest;
}
