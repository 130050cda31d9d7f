/* TCG Opal's transport: Level 0 discovery, and packets by Security Send and Security Receive. */
#pragma once

#include "firmware/ssd/nvme/command.h"

/* At power-on, and whenever the host's lock shuts: ends the session, and locks what is set to be locked. */
void opal_reset(void);

/* With I/O paused. It carries the request out, and keeps the answer for `opal_receive`. */
enum nvme_status opal_send(const struct command* command, uint32_t comid);
enum nvme_status opal_receive(const struct command* command, uint32_t comid);
