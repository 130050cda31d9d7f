/* Passwords, which are stored only as salted verifiers, and the wrapping of the drive's secrets under one. */
#pragma once

#include "firmware/ssd/security/key_store.h"
#include "firmware/ssd/security/opal/tokens.h"

enum { LONGEST_PASSWORD = 32 };

/* Derived from a password. The verifier does not reveal it. */
struct wrapping_key {
    uint8_t bytes[SHA256_SIZE];
};

/* Both also give the password's key. */
void password_enrol(struct password_verifier* verifier, struct byte_string password, struct wrapping_key* key);
bool password_matches(const struct password_verifier* verifier, struct byte_string password, struct wrapping_key* key);

/* Of the secrets in a copy of the key store. */
void secrets_wrap(struct key_store* store, const struct wrapping_key* key);
void secrets_unwrap(struct key_store* store, const struct wrapping_key* key);
