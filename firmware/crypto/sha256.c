#include "firmware/crypto/sha256.h"

#include "firmware/crypto/word.h"

#include <string.h>

/* 4.2.2 */
static const uint32_t constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

#define FUNCTION(instruction)                                                                                          \
    static inline uint32_t instruction(uint32_t word) {                                                                \
        __asm__(#instruction " %0, %1" : "=r"(word) : "r"(word));                                                      \
        return word;                                                                                                   \
    }
FUNCTION(sha256sum0)
FUNCTION(sha256sum1)
FUNCTION(sha256sig0)
FUNCTION(sha256sig1)

/* 6.2.2. Unrolled, so that the working variables and the last sixteen words of the schedule stay in registers. */
static void compress(uint32_t state[8], const uint8_t* block) {
    uint32_t w[16];
#pragma GCC unroll 8
    for (int t = 0; t < 16; t += 2) {
        const uint64_t pair = __builtin_bswap64(load_word(block + t * sizeof *w));
        w[t] = pair >> 32;
        w[t + 1] = pair;
    }
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
#pragma GCC unroll 64
    for (int t = 0; t < 64; ++t) {
        if (t >= 16)
            w[t % 16] += sha256sig1(w[(t - 2) % 16]) + w[(t - 7) % 16] + sha256sig0(w[(t - 15) % 16]);
        const uint32_t first = h + sha256sum1(e) + (g ^ (e & (f ^ g))) + constants[t] + w[t % 16];
        const uint32_t second = sha256sum0(a) + (b ^ ((a ^ b) & (b ^ c)));
        h = g, g = f, f = e, e = d + first;
        d = c, c = b, b = a, a = first + second;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

void sha256_begin(struct sha256* hash) {
    *hash = (struct sha256){
        .state = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19}};
}

void sha256_add(struct sha256* hash, const void* data, size_t size) {
    for (const uint8_t* next = data; size > 0;) {
        const size_t held = hash->length % SHA256_BLOCK_SIZE, room = SHA256_BLOCK_SIZE - held;
        const size_t taken = size < room ? size : room;
        if (taken < SHA256_BLOCK_SIZE)
            memcpy(hash->pending + held, next, taken);
        if (taken == room)
            compress(hash->state, held == 0 ? next : hash->pending);
        hash->length += taken;
        next += taken;
        size -= taken;
    }
}

void sha256_end(struct sha256* hash, uint8_t digest[SHA256_SIZE]) {
    /* 5.1.1: a one, zeros, and the length in bits. */
    static _Alignas(uint64_t) const uint8_t padding[SHA256_BLOCK_SIZE] = {0x80};
    const uint64_t bits = __builtin_bswap64(8 * hash->length);
    sha256_add(hash, padding, SHA256_BLOCK_SIZE - (hash->length + sizeof bits) % SHA256_BLOCK_SIZE);
    sha256_add(hash, &bits, sizeof bits);
    for (size_t word = 0; word < 8; word += 2)
        store_word(digest + word * sizeof *hash->state,
                   __builtin_bswap64((uint64_t)hash->state[word] << 32 | hash->state[word + 1]));
}
