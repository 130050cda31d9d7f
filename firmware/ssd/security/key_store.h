/* What the firmware keeps in the chip's key store. All zeros is the factory's state. */
#pragma once

#include "firmware/abi/security.h"
#include "firmware/crypto/sha256.h"
#include "firmware/ssd/kernel/hardware.h"

enum { SALT_SIZE = 16 };

/* What the media need in order to open, beside the host's keys. */
struct drive_secrets {
    uint8_t share[SECURITY_KEY_SIZE];
    uint8_t code_seed[SECURITY_CODE_SIZE]; /* encrypted under the host's first key, it is the drive's access code */
};

struct password_verifier {
    uint8_t salt[SALT_SIZE];
    uint8_t tag[SHA256_SIZE];
};

/* Whose code the access-control memory has. It is EITHER while that changes, and after a cut until the next unlock. */
enum code_owner { CODE_OF_HOST, CODE_OF_EITHER, CODE_OF_DRIVE };

struct opal_state {
    bool has_owner;         /* SID's password is no longer the factory's */
    bool is_active;         /* the Locking SP is */
    bool read_lock_enabled; /* and so the secrets are wrapped under Admin1's password */
    bool write_lock_enabled;
    bool mbr_enabled;
};

/* The part that is no secret. */
struct security_state {
    bool has_share;     /* it is not zero */
    uint8_t code_owner; /* enum code_owner */
    bool must_discard;  /* the buffer and the map still have data of an earlier share */
    bool must_purge;    /* the flash still has data that the host's keys alone decrypt */
    struct opal_state opal;
};

struct key_store {
    alignas(uint64_t) struct drive_secrets secrets;
    uint8_t nonce[SALT_SIZE]; /* with which they are wrapped */
    struct password_verifier sid, admin1;
    struct security_state state;
};
static_assert(sizeof(struct key_store) <= SSD_KEY_STORE_SIZE, "the key store");

/* As it is stored. A change lasts once `key_store_save_state` has been called. */
extern struct security_state security_state;

void key_store_start(void);
void key_store_save_state(void);

/* A copy is to be committed or wiped before its task next waits. */
void key_store_read(struct key_store* copy);
/* Stores the copy atomically, and wipes it. */
void key_store_commit(struct key_store* copy);

/* The size is a multiple of 8. */
void draw_random(void* bytes, size_t size);
