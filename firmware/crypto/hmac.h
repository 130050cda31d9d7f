/* HMAC-SHA256 (RFC 2104). The message goes in by sha256_add, between hmac_begin and hmac_end. */
#pragma once

#include "firmware/crypto/sha256.h"

#include <stdbool.h>

/* The two hashes, with the padded key already in them. */
struct hmac_key {
    struct sha256 inner, outer;
};

void hmac_expand(struct hmac_key* key, const uint8_t* secret, size_t size);

void hmac_begin(const struct hmac_key* key, struct sha256* hash);
void hmac_end(const struct hmac_key* key, struct sha256* hash, uint8_t tag[SHA256_SIZE]);

/* Takes the same time wherever the tags differ. */
bool hmac_equal(const uint8_t a[SHA256_SIZE], const uint8_t b[SHA256_SIZE]);
