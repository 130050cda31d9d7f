#include "firmware/crypto/xts.h"

void xts_expand(struct xts_key* key, const uint8_t secret[XTS_KEY_SIZE]) {
    aes_expand(&key->data, secret);
    aes_expand(&key->tweak, secret + AES_KEY_SIZE);
}

void xts_encrypt(const struct xts_key* restrict key, struct aes_block unit, uint8_t* to, const uint8_t* from,
                 size_t size) {
    struct aes_block tweak = aes_encrypt(&key->tweak, unit);
    for (const uint8_t* end = from + size; from < end; from += AES_BLOCK_SIZE, to += AES_BLOCK_SIZE) {
        aes_store(to, aes_xor(aes_encrypt(&key->data, aes_xor(aes_load(from), tweak)), tweak));
        tweak = aes_doubled(tweak);
    }
}

void xts_decrypt(const struct xts_key* restrict key, struct aes_block unit, uint8_t* to, const uint8_t* from,
                 size_t size) {
    struct aes_block tweak = aes_encrypt(&key->tweak, unit);
    for (const uint8_t* end = from + size; from < end; from += AES_BLOCK_SIZE, to += AES_BLOCK_SIZE) {
        aes_store(to, aes_xor(aes_decrypt(&key->data, aes_xor(aes_load(from), tweak)), tweak));
        tweak = aes_doubled(tweak);
    }
}
