#include "firmware/crypto/aes.h"

/* The round is part of the instruction, so this cannot be a function. */
#define EXPAND(keys, round)                                                                                            \
    do {                                                                                                               \
        uint64_t word;                                                                                                 \
        __asm__("aes64ks1i %0, %1, " #round : "=r"(word) : "r"((keys)[round].high));                                   \
        (keys)[(round) + 1] = next_key((keys)[round], word);                                                           \
    } while (0)

static struct aes_block next_key(struct aes_block key, uint64_t word) {
    __asm__("aes64ks2 %0, %1, %0" : "+r"(key.low) : "r"(word));
    __asm__("aes64ks2 %0, %1, %0" : "+r"(key.high) : "r"(key.low));
    return key;
}

static uint64_t unmix(uint64_t columns) {
    __asm__("aes64im %0, %0" : "+r"(columns));
    return columns;
}

void aes_expand(struct aes_key* key, const uint8_t secret[AES_KEY_SIZE]) {
    key->forward[0] = aes_load(secret);
    EXPAND(key->forward, 0);
    EXPAND(key->forward, 1);
    EXPAND(key->forward, 2);
    EXPAND(key->forward, 3);
    EXPAND(key->forward, 4);
    EXPAND(key->forward, 5);
    EXPAND(key->forward, 6);
    EXPAND(key->forward, 7);
    EXPAND(key->forward, 8);
    EXPAND(key->forward, 9);
    /* 5.3.5 */
    for (int round = 0; round <= AES_ROUNDS; ++round) {
        const struct aes_block same = key->forward[AES_ROUNDS - round];
        key->inverse[round] = round % AES_ROUNDS == 0 ? same : (struct aes_block){unmix(same.low), unmix(same.high)};
    }
}
