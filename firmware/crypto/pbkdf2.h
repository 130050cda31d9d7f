/* PBKDF2 (RFC 8018) with HMAC-SHA256, for keys of one block. */
#pragma once

#include "firmware/crypto/hmac.h"

void pbkdf2(const struct hmac_key* password, const uint8_t* salt, size_t salt_size, uint32_t rounds,
            uint8_t key[SHA256_SIZE]);
