/* The cryptography of a sector. It takes long and shares nothing that changes, so tasks do it without the lock. */
#pragma once

#include "firmware/crypto/hmac.h"
#include "firmware/host/block/volume.h"

struct tag {
    _Alignas(uint64_t) uint8_t bytes[SHA256_SIZE];
};

/* From the vault. False if the machine has none. */
bool cipher_load_keys(void);

void cipher_encrypt(const struct volume* volume, uint64_t sector, uint8_t* to, const uint8_t* from);
void cipher_decrypt(const struct volume* volume, uint64_t sector, uint8_t* to, const uint8_t* from);
void cipher_tag(const struct volume* volume, uint64_t sector, const void* data, size_t size, struct tag* tag);
bool cipher_verify(const struct volume* volume, uint64_t sector, const void* data, size_t size, const struct tag* tag);

/* The size is a multiple of 8. */
bool is_blank(const void* data, size_t size);
