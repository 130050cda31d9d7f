/* The NVM command set (6), and the gate that keeps it out while the lock or a namespace changes. */
#pragma once

#include "firmware/ssd/nvme/command.h"

/* Waits for the I/O commands under way, and keeps later ones waiting until `io_resume`. */
void io_pause(void);
void io_resume(void);
