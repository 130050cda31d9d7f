/* What a layer keeps from the host: the drive cannot compare or move what the layer has encrypted, and the layers know
 * only blocks of 512 bytes. */
#pragma once

#include "firmware/host/block/layer.h"

/* An I/O opcode that is not known might carry plaintext. */
bool filter_passes_io(uint8_t opcode);
/* What an admin command fails with before it reaches the drive, or NVME_SUCCESS. */
enum nvme_status filter_refusal(const struct layer* layer, const struct request* request);

/* Whether the drive's answer to an admin command tells of what is hidden. */
bool filter_edits(const struct nvme_command* command);
void filter_answer(const struct layer* layer, const struct request* request);
