/* SHA-256 (FIPS 180-4) on Zknh. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { SHA256_SIZE = 32, SHA256_BLOCK_SIZE = 64 };

/* A hash under way. It may be copied. */
struct sha256 {
    uint32_t state[8];
    uint64_t length;
    uint8_t pending[SHA256_BLOCK_SIZE];
};

void sha256_begin(struct sha256* hash);
/* Data may have any alignment. Whole blocks are hashed where they lie, if what came before was whole blocks too. */
void sha256_add(struct sha256* hash, const void* data, size_t size);
void sha256_end(struct sha256* hash, uint8_t digest[SHA256_SIZE]);
