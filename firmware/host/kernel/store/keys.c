/* Wrapping is deterministic authenticated encryption, as in SIV (RFC 5297) but from HMAC: the tag is a MAC of the key,
 * and the pad that covers the key is a MAC of the tag. */
#include "firmware/host/kernel/store/keys.h"

#include "firmware/crypto/pbkdf2.h"
#include "firmware/host/kernel/core/hart.h"

#include <string.h>

enum purpose { FOR_TAG = 1, FOR_PAD, FOR_ONE_KEY };
enum { MOST_ROUNDS = 1 << 20 };

static void mac(const struct hmac_key* key, enum purpose purpose, uint64_t owner, uint32_t handle,
                const uint64_t* words, size_t count, uint64_t result[KEY_WORDS]) {
    const uint64_t context[] = {(uint64_t)purpose << 32 | handle, owner};
    struct sha256 hash;
    hmac_begin(key, &hash);
    sha256_add(&hash, context, sizeof context);
    sha256_add(&hash, words, count * sizeof *words);
    hmac_end(key, &hash, (uint8_t*)result);
}

void random_words(uint64_t* words, size_t count) {
    while (count-- > 0)
        *words++ = read64(BOARD_VAULT + VAULT_RANDOM);
}

void key_derive(struct credentials* credentials, const char* passphrase) {
    const struct superblock* super = &HEADER->super;
    this_hart()->has_secrets = true;
    credentials->generation = 0;
    require(super->kdf_rounds <= MOST_ROUNDS, ERROR_DAMAGED);
    struct hmac_key password;
    uint8_t derived[SHA256_SIZE];
    hmac_expand(&password, (const uint8_t*)passphrase, strlen(passphrase));
    pbkdf2(&password, (const uint8_t*)super->salt, sizeof super->salt, super->kdf_rounds, derived);
    hmac_expand(&credentials->wrapping_key, derived, sizeof derived);
    credentials->generation = volume.generation;
}

void key_generate(struct key* key) {
    this_hart()->has_secrets = true;
    require(STATE->handles < UINT32_MAX - 1, ERROR_NO_SPACE);
    key->handle = STATE->handles + 1;
    if (!read64(BOARD_INVENTORY + INVENTORY_FILES_ONE_KEY)) {
        random_words(key->words, KEY_WORDS);
        return;
    }
    uint64_t secret[VAULT_VOLUME_KEYS_SIZE / sizeof(uint64_t)];
    for (size_t word = 0; word < sizeof secret / sizeof *secret; ++word)
        secret[word] = read64(BOARD_VAULT + VAULT_VOLUME_KEYS + word * sizeof *secret);
    struct hmac_key root;
    hmac_expand(&root, (const uint8_t*)secret, sizeof secret);
    mac(&root, FOR_ONE_KEY, 0, 0, HEADER->super.salt, SALT_WORDS, key->words);
}

static const struct hmac_key* wrapping_key_of(const struct credentials* credentials) {
    this_hart()->has_secrets = true;
    require(credentials->generation == volume.generation, ERROR_NO_PASSPHRASE);
    return &credentials->wrapping_key;
}

void key_wrap(const struct credentials* credentials, uint64_t owner, const struct key* key, struct wrapped_key* to) {
    uint64_t tag[KEY_WORDS], pad[KEY_WORDS];
    mac(wrapping_key_of(credentials), FOR_TAG, owner, key->handle, key->words, KEY_WORDS, tag);
    mac(wrapping_key_of(credentials), FOR_PAD, owner, key->handle, tag, TAG_WORDS, pad);
    to->handle = key->handle;
    for (size_t word = 0; word < TAG_WORDS; ++word)
        to->tag[word] = tag[word];
    for (size_t word = 0; word < KEY_WORDS; ++word)
        to->words[word] = key->words[word] ^ pad[word];
}

void key_unwrap(const struct credentials* credentials, uint64_t owner, const struct wrapped_key* from,
                struct key* key) {
    uint64_t tag[KEY_WORDS], difference = 0;
    key->handle = from->handle;
    mac(wrapping_key_of(credentials), FOR_PAD, owner, key->handle, from->tag, TAG_WORDS, key->words);
    for (size_t word = 0; word < KEY_WORDS; ++word)
        key->words[word] ^= from->words[word];
    mac(wrapping_key_of(credentials), FOR_TAG, owner, key->handle, key->words, KEY_WORDS, tag);
    for (size_t word = 0; word < TAG_WORDS; ++word)
        difference |= tag[word] ^ from->tag[word];
    require(difference == 0, ERROR_WRONG_PASSPHRASE);
}
