/* The Timestamp feature (5.21.1.14): milliseconds since the last reset, or from a time that the host has given. */
#pragma once

#include "firmware/ssd/nvme/command.h"

void timestamp_reset(void);
/* In the feature's own format, with the attributes above the milliseconds. */
uint64_t timestamp_now(void);

enum nvme_status timestamp_get(const struct command* command, enum nvme_feature_select select);
enum nvme_status timestamp_set(const struct command* command);
