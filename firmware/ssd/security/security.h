/* The drive's security, as the rest of the firmware sees it. Behind it are:
 *
 *   lock.c       the host's lock, protocol 0xF0
 *   opal/        TCG Opal, a second lock
 *   sanitize.c   Sanitize
 *   update.c     firmware updates
 *   media.c      the secrets in force, once both locks are open
 *   erase.c      cryptographic erase
 *   key_store.c  what is kept on the chip */
#pragma once

#include "firmware/abi/nvme_data.h"
#include "firmware/ssd/nvme/command.h"

/* Opens a drive that has no lock, and goes on with any erasing that a cut interrupted. */
void security_start(void);
/* Whether anything but damage keeps the host from changing blocks. */
bool security_is_locked(void);
/* What a command that reads the host's blocks, or that changes them, fails with as the drive is locked, damaged or
 * being sanitized; or NVME_SUCCESS. */
enum nvme_status security_refusal(bool changes_blocks);
/* To be called when one of those causes may have changed. */
void security_review(void);
/* What an admin command fails with before it has been looked at, as during a sanitize; or NVME_SUCCESS. */
enum nvme_status security_admin_refusal(const struct nvme_command* entry);
/* Wipes a damaged drive that is unlocked, and opens it. See `damage_wipe`. */
enum nvme_status security_wipe(bool secure);
/* The hardware has forgotten the code and the keys. */
void security_link_lost(void);

enum nvme_status security_send(struct command* command);
enum nvme_status security_receive(struct command* command);

/* Adds what the drive can erase, and how its firmware is updated. */
void security_describe(struct nvme_controller_data* data);
/* For a Format, with I/O paused, once every namespace has been emptied: makes all that the flash still holds of them
 * unreadable. */
enum nvme_status security_erase_keys(void);
