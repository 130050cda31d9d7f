/* What the boot ROM does for D-Shield: the paper's nvme-create-mdns and nvme-create-fused-cache. */
#pragma once

#include <stdint.h>

/* For a drive that is connected and unlocked, and that the engine does not know yet: makes a namespace for the
 * metadata, unless there is one, and enters the drive in the region table. Returns NULL, or what went wrong. */
const char* create_metadata_namespace(uint32_t drive);

/* Gives the engine the RAM above what software may use, and closes its registers until the next power-on. */
void create_fused_cache(void);
