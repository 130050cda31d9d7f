/* Opening and closing the media: the drive's share of the keys, the access-control memory's code, and the buffer. They
 * are open while neither the host's lock nor Opal's read lock is shut. The AES engine has the share only then, so what
 * is derived from the host's keys while they are closed does not depend on it. Whoever opens or closes them has paused
 * I/O. */
#pragma once

#include "firmware/ssd/buffer/policy.h"
#include "firmware/ssd/security/key_store.h"

static inline bool has_keys(void) {
    return buffer_policy_encryption() != SSD_ENCRYPT_NEVER;
}

/* Waits until the access-control memory has carried the command out. */
void acm_command(enum ssd_acm_command command);

bool media_are_open(void);
/* The host's keys must be loaded, and its code presented if that is the one. False if the media stay closed. A damaged
 * drive opens all the same, so that its owner can format it. */
bool media_open(const struct drive_secrets* secrets);
/* The same with the key store's secrets, which must not be wrapped. */
bool media_open_as_stored(void);
/* While they are open: finds what the buffer holds, as after a wipe. */
void media_load_buffer(void);
/* The buffer keeps what it holds, and the access-control memory is locked. */
void media_close(void);

/* If the media are open, puts a new share in force. */
void media_change_share(const uint8_t share[SECURITY_KEY_SIZE]);

/* Gives the access-control memory, which must be matched, a code that the drive draws, and opens the media with it. */
bool media_draw_code(void);
void media_set_code_owner(enum code_owner owner);

/* While the media are closed: the start of a sector of zeros, encrypted under a tweak that no real sector has. */
enum nvme_status media_key_check(uint8_t slot, uint8_t check[SECURITY_CODE_SIZE]);
