#include "firmware/ssd/security/opal/password.h"

#include "firmware/crypto/hmac.h"

#include <string.h>

/* The first byte of each message. The pad takes one value for each of its blocks. */
enum purpose { FOR_VERIFIER, FOR_KEY, FOR_PAD };

/* HMAC pads a key with zeros, so a password is always the message. */
RARE static void derive(struct byte_string secret, uint8_t purpose, struct byte_string message,
                        uint8_t result[SHA256_SIZE]) {
    struct hmac_key key;
    struct sha256 hash;
    hmac_expand(&key, secret.bytes, secret.size);
    hmac_begin(&key, &hash);
    sha256_add(&hash, &purpose, sizeof purpose);
    sha256_add(&hash, message.bytes, message.size);
    hmac_end(&key, &hash, result);
}

static void digest(const uint8_t salt[SALT_SIZE], struct byte_string password, uint8_t tag[SHA256_SIZE],
                   struct wrapping_key* key) {
    derive((struct byte_string){salt, SALT_SIZE}, FOR_VERIFIER, password, tag);
    derive((struct byte_string){salt, SALT_SIZE}, FOR_KEY, password, key->bytes);
}

void password_enrol(struct password_verifier* verifier, struct byte_string password, struct wrapping_key* key) {
    draw_random(verifier->salt, sizeof verifier->salt);
    digest(verifier->salt, password, verifier->tag, key);
}

bool password_matches(const struct password_verifier* verifier, struct byte_string password, struct wrapping_key* key) {
    uint8_t tag[SHA256_SIZE];
    digest(verifier->salt, password, tag, key);
    return hmac_equal(tag, verifier->tag);
}

/* HMAC in counter mode, which is its own inverse. */
void secrets_unwrap(struct key_store* store, const struct wrapping_key* key) {
    uint8_t *secrets = (uint8_t*)&store->secrets, pad[SHA256_SIZE];
    for (size_t offset = 0; offset < sizeof store->secrets; ++offset) {
        if (offset % sizeof pad == 0)
            derive((struct byte_string){key->bytes, sizeof key->bytes}, FOR_PAD + offset / sizeof pad,
                   (struct byte_string){store->nonce, sizeof store->nonce}, pad);
        secrets[offset] ^= pad[offset % sizeof pad];
    }
}

void secrets_wrap(struct key_store* store, const struct wrapping_key* key) {
    draw_random(store->nonce, sizeof store->nonce);
    secrets_unwrap(store, key);
}
