/* Firmware Image Download and Firmware Commit (5.11 and 5.12). */
#pragma once

#include "firmware/ssd/nvme/logs.h"

/* Padded with spaces. The boot ROM finds it in an image by this name. */
extern const char firmware_revision[8];

enum nvme_status update_download(struct command* command);
enum nvme_status update_commit(struct command* command);
extern const struct log_page firmware_log;
