/* Keys, and their wrapping under a passphrase. A system call that has used one has its stack scrubbed, so a key may
 * be left in a local variable. */
#pragma once

#include "firmware/crypto/hmac.h"
#include "firmware/host/kernel/store/volume.h"

enum { KEY_WORDS = 4, TAG_WORDS = 2 };

/* Who a process is, and what it knows. */
struct credentials {
    uint32_t user, group;
    uint32_t generation; /* of the volume for which the wrapping key was derived; 0 if there is none */
    struct hmac_key wrapping_key;
};

struct key {
    uint32_t handle; /* names it to the engine, and in tweaks */
    uint64_t words[KEY_WORDS];
};

struct wrapped_key {
    ON_A_LINE uint32_t handle;
    uint64_t tag[TAG_WORDS], words[KEY_WORDS];
};

void random_words(uint64_t* words, size_t count);

/* Slow on purpose. It takes the salt and the rounds of the volume, which must be open. */
void key_derive(struct credentials* credentials, const char* passphrase);
/* With the next handle, which is the caller's once it has committed STATE->handles = key->handle. */
void key_generate(struct key* key);

/* The `owner` is whatever number names the thing that the key is for. It unwraps for no other. */
void key_wrap(const struct credentials* credentials, uint64_t owner, const struct key* key, struct wrapped_key* to);
void key_unwrap(const struct credentials* credentials, uint64_t owner, const struct wrapped_key* from, struct key* key);
