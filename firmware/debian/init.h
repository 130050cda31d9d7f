/* Process 1 of the Debian guest. It takes the place of systemd, and does what the test bench asks. */
#pragma once

#include "firmware/abi/guest.h"

#include <stddef.h>

/* From the initramfs: loads the drivers, enters the root file system, and mounts the rest. Returns the command port. */
int start_system(void);
_Noreturn void stop_system(void);
