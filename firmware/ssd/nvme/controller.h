/* The controller's life: mounting, then enable, reset and shutdown as the host asks through CC (7.3, 7.6). */
#pragma once

#include <stdint.h>

void controller_task(void* argument);
/* For an SSD_EVENT_NOTICES. */
void controller_notice(uint32_t raised);
