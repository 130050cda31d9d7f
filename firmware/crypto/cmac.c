#include "firmware/crypto/cmac.h"

/* 6.1: the subkey is the zero block's ciphertext, doubled as a big-endian number. */
void cmac_expand(struct cmac_key* key, const uint8_t secret[AES_KEY_SIZE]) {
    aes_expand(&key->cipher, secret);
    const struct aes_block zeros = aes_encrypt(&key->cipher, (struct aes_block){0});
    const struct aes_block subkey =
        aes_doubled((struct aes_block){__builtin_bswap64(zeros.high), __builtin_bswap64(zeros.low)});
    key->subkey = (struct aes_block){__builtin_bswap64(subkey.high), __builtin_bswap64(subkey.low)};
}

struct aes_block cmac(const struct cmac_key* restrict key, struct aes_block head, const void* rest, size_t size) {
    for (const uint8_t *next = rest, *end = next + size; next < end; next += AES_BLOCK_SIZE)
        head = aes_xor(aes_encrypt(&key->cipher, head), aes_load(next));
    return aes_encrypt(&key->cipher, aes_xor(head, key->subkey));
}
