/* The commands that act on whole namespaces: Attachment (5.19), Management (5.20) and Format NVM (5.23). Each runs
 * alone, after the I/O that came before it. */
#pragma once

#include "firmware/ssd/nvme/command.h"

enum nvme_status manage_attachment(struct command* command);
enum nvme_status manage_namespace(struct command* command);
enum nvme_status manage_format(struct command* command);
