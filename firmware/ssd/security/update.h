/* Firmware Image Download and Firmware Commit (5.11 and 5.12). */
#pragma once

#include "firmware/ssd/nvme/logs.h"

/* Padded with spaces. The boot ROM finds it in an image by this name. */
extern const char firmware_revision[8];

enum nvme_status update_download(struct command* command);
enum nvme_status update_commit(struct command* command);
/* For a controller reset, which discards a download. */
void update_reset(void);
/* Whether other firmware will run after the next power cycle. It waits for a commit that is under way. */
bool update_is_pending(void);
extern const struct log_page firmware_log;
