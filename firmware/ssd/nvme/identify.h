/* Identify (5.15). */
#pragma once

#include "firmware/ssd/nvme/command.h"

enum { ABORT_LIMIT = 4, CONTROLLER_ID = 0 };

enum nvme_status identify(struct command* command);
