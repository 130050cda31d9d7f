/* Sanitize (5.24). */
#pragma once

#include "firmware/ssd/nvme/logs.h"

enum nvme_status sanitize_command(struct command* command);
extern const struct log_page sanitize_log;
