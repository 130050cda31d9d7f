#include "firmware/crypto/pbkdf2.h"

#include "firmware/crypto/word.h"

#include <string.h>

/* 5.2 */
void pbkdf2(const struct hmac_key* password, const uint8_t* salt, size_t salt_size, uint32_t rounds,
            uint8_t key[SHA256_SIZE]) {
    static const uint8_t first_block[] = {0, 0, 0, 1};
    _Alignas(uint64_t) uint8_t link[SHA256_SIZE];
    struct sha256 hash;
    hmac_begin(password, &hash);
    sha256_add(&hash, salt, salt_size);
    sha256_add(&hash, first_block, sizeof first_block);
    hmac_end(password, &hash, link);
    memcpy(key, link, sizeof link);
    for (uint32_t round = 1; round < rounds; ++round) {
        hmac_begin(password, &hash);
        sha256_add(&hash, link, sizeof link);
        hmac_end(password, &hash, link);
        for (size_t at = 0; at < sizeof link; at += sizeof(uint64_t))
            store_word(key + at, load_word(key + at) ^ load_word(link + at));
    }
}
