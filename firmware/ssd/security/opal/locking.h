/* What Opal's two security providers (SPs) do to the drive: its passwords, the Locking SP's life cycle, and the lock of
 * the global range. I/O is paused for every change, and the caller has been authorised. */
#pragma once

#include "firmware/ssd/security/opal/password.h"

/* The columns of the global range and of MBRControl that a host may set. */
struct locking_flags {
    bool read_lock_enabled, write_lock_enabled, read_locked, write_locked;
    bool mbr_enabled, mbr_done;
};

/* As at power-on: each lock that is enabled is locked, and the shadow MBR is not done with. The media must be closed
 * if read locking is enabled. */
void locking_reset(void);
struct locking_flags locking_flags(void);
bool locking_refuses(bool changes_blocks);

/* For SID, PSID and Admin1. Gives the password's key. */
enum opal_status locking_authenticate(uint64_t authority, struct byte_string password, struct wrapping_key* key);
/* For SID and Admin1. `key` is that of the old password, and becomes that of the new one. */
void locking_set_password(uint64_t authority, struct byte_string password, struct wrapping_key* key);

/* `key` is that of Admin1's password. */
enum opal_status locking_set_flags(struct locking_flags wanted, const struct wrapping_key* key);

enum opal_status locking_activate(void);
/* Returns the Locking SP to the factory's state, and with `all` the Admin SP too. If the Locking SP was active, the
 * data are destroyed. */
enum opal_status locking_revert(bool all);
/* The Locking SP alone, and without loss of the data. */
enum opal_status locking_revert_keeping_data(const struct wrapping_key* key);
