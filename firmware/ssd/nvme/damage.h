/* A drive that cannot tell what its blocks hold. It takes admin commands, fails all I/O, and writes nothing, so a power
 * cycle finds its data again if the cause has passed. Format, Provision and Revert wipe it back into use. */
#pragma once

#include "firmware/abi/nvme.h"

#include <stdbool.h>

/* `status` is what I/O then fails with. */
void damage_report(const char* what, enum nvme_status status);
/* NVME_SUCCESS on a sound drive. */
enum nvme_status damage_status(void);

/* With I/O paused: empties the flash and the buffer, which stays closed, and stores the record. With `secure`, it
 * fails if a block would not erase, though the drive is then sound. */
enum nvme_status damage_wipe(bool secure);
