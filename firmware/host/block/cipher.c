#include "firmware/host/block/cipher.h"

#include "firmware/abi/board.h"
#include "firmware/crypto/xts.h"
#include "firmware/runtime/cpu.h"

static struct xts_key data_key;
static struct hmac_key tag_key;

bool cipher_load_keys(void) {
    uint8_t secret[VAULT_VOLUME_KEYS_SIZE];
    for (size_t index = 0; index < sizeof secret; ++index)
        secret[index] = read8(BOARD_VAULT + VAULT_VOLUME_KEYS + index);
    xts_expand(&data_key, secret);
    hmac_expand(&tag_key, secret + XTS_KEY_SIZE, sizeof secret - XTS_KEY_SIZE);
    return !is_blank(secret, sizeof secret);
}

/* All volumes share the keys, so a sector's number says whose it is. For the first volume this is Linux's plain64. */
static struct aes_block number_of(const struct volume* volume, uint64_t sector) {
    return (struct aes_block){sector, (uint64_t)volume->drive << 32 | (volume->nsid - 1)};
}

void cipher_encrypt(const struct volume* volume, uint64_t sector, uint8_t* to, const uint8_t* from) {
    xts_encrypt(&data_key, number_of(volume, sector), to, from, SECTOR_SIZE);
}

void cipher_decrypt(const struct volume* volume, uint64_t sector, uint8_t* to, const uint8_t* from) {
    xts_decrypt(&data_key, number_of(volume, sector), to, from, SECTOR_SIZE);
}

/* The number comes last, so that the data are hashed where they lie. */
void cipher_tag(const struct volume* volume, uint64_t sector, const void* data, size_t size, struct tag* tag) {
    const struct aes_block number = number_of(volume, sector);
    struct sha256 hash;
    hmac_begin(&tag_key, &hash);
    sha256_add(&hash, data, size);
    sha256_add(&hash, &number, sizeof number);
    hmac_end(&tag_key, &hash, tag->bytes);
}

bool cipher_verify(const struct volume* volume, uint64_t sector, const void* data, size_t size, const struct tag* tag) {
    struct tag right;
    cipher_tag(volume, sector, data, size, &right);
    return hmac_equal(right.bytes, tag->bytes);
}

bool is_blank(const void* data, size_t size) {
    for (size_t at = 0; at < size; at += sizeof(uint64_t))
        if (load_word((const uint8_t*)data + at) != 0)
            return false;
    return true;
}
