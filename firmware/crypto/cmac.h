/* AES-CMAC (NIST SP 800-38B), for messages of whole blocks. */
#pragma once

#include "firmware/crypto/aes.h"

#include <stddef.h>

struct cmac_key {
    struct aes_key cipher;
    struct aes_block subkey;
};

void cmac_expand(struct cmac_key* key, const uint8_t secret[AES_KEY_SIZE]);
/* Of the block `head`, followed by any number of others at any alignment. */
struct aes_block cmac(const struct cmac_key* key, struct aes_block head, const void* rest, size_t size);
