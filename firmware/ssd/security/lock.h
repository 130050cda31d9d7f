/* The host's lock, protocol 0xF0. Its code and keys go from the host to write-only registers by DMA, and never pass
 * through DRAM. */
#pragma once

#include "firmware/ssd/nvme/command.h"

/* Opens a drive that has no lock. */
void lock_start(void);
/* Whether the host's keys are loaded, or the drive needs none. */
bool lock_is_open(void);
/* With I/O paused: the hardware has forgotten the code and the keys. */
void lock_link_lost(void);

/* With I/O paused. */
enum nvme_status lock_send(const struct command* command, uint32_t operation);
enum nvme_status lock_receive(const struct command* command, uint32_t operation);
