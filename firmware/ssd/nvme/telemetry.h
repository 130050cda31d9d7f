/* The telemetry logs (5.14.1.7 and 5.14.1.8). The host may have a snapshot taken; the controller takes none itself. */
#pragma once

#include "firmware/ssd/nvme/logs.h"

extern const struct log_page host_telemetry_log, controller_telemetry_log;
