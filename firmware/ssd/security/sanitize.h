/* Sanitize (5.24). The command completes once the drive's record says that it has begun. The rest needs no secret, and
 * so goes on in the background, after a cut too, and on a locked drive. */
#pragma once

#include "firmware/ssd/nvme/logs.h"

enum nvme_status sanitize_command(struct command* command);
extern const struct log_page sanitize_log;

/* At power-on: goes on with one that a cut interrupted. False if there is none. */
bool sanitize_resume(void);
/* Sanitize In Progress, Sanitize Failed or NVME_SUCCESS. */
enum nvme_status sanitize_refusal(void);
