#include "firmware/crypto/hmac.h"

#include "firmware/crypto/word.h"

static void absorb_key(struct sha256* hash, const uint8_t* secret, size_t size, uint8_t pad) {
    uint8_t block[SHA256_BLOCK_SIZE];
    for (size_t index = 0; index < sizeof block; ++index)
        block[index] = index < size ? secret[index] ^ pad : pad;
    sha256_begin(hash);
    sha256_add(hash, block, sizeof block);
}

void hmac_expand(struct hmac_key* key, const uint8_t* secret, size_t size) {
    uint8_t digest[SHA256_SIZE];
    if (size > SHA256_BLOCK_SIZE) {
        sha256_begin(&key->inner);
        sha256_add(&key->inner, secret, size);
        sha256_end(&key->inner, digest);
        secret = digest;
        size = sizeof digest;
    }
    absorb_key(&key->inner, secret, size, 0x36);
    absorb_key(&key->outer, secret, size, 0x5c);
}

void hmac_begin(const struct hmac_key* key, struct sha256* hash) {
    *hash = key->inner;
}

void hmac_end(const struct hmac_key* key, struct sha256* hash, uint8_t tag[SHA256_SIZE]) {
    _Alignas(uint64_t) uint8_t digest[SHA256_SIZE];
    sha256_end(hash, digest);
    *hash = key->outer;
    sha256_add(hash, digest, sizeof digest);
    sha256_end(hash, tag);
}

bool hmac_equal(const uint8_t a[SHA256_SIZE], const uint8_t b[SHA256_SIZE]) {
    uint64_t difference = 0;
    for (size_t at = 0; at < SHA256_SIZE; at += sizeof difference)
        difference |= load_word(a + at) ^ load_word(b + at);
    return difference == 0;
}
