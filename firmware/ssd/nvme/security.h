/* The lock. Codes and keys go from the host to write-only registers by DMA, and never pass through DRAM. */
#pragma once

#include "firmware/ssd/nvme/command.h"

/* Opens a drive that has no lock. */
void security_start(void);
bool security_is_locked(void);
/* What I/O fails with, as the drive is locked or damaged; or NVME_SUCCESS. */
enum nvme_status security_refusal(void);
/* Wipes a damaged drive that is unlocked, and opens it. See `damage_wipe`. */
enum nvme_status security_wipe(bool secure);
/* The hardware has forgotten the code and the keys. */
void security_link_lost(void);

enum nvme_status security_send(struct command* command);
enum nvme_status security_receive(struct command* command);
