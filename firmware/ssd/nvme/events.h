/* Asynchronous events (5.2). Each kind has a log page, and is masked from its report until the host reads that page. */
#pragma once

#include "firmware/ssd/nvme/command.h"

enum { EVENT_REQUEST_LIMIT = 4 };

enum event_kind { EVENT_ERROR, EVENT_HEALTH, EVENT_SANITIZE, EVENT_KINDS };
enum { EVENT_BAD_DOORBELL = 0, EVENT_BAD_DOORBELL_VALUE = 1 };
enum { EVENT_RELIABILITY = 0, EVENT_TEMPERATURE = 1, EVENT_SPARE = 2 };
enum { EVENT_SANITIZE_ENDED = 1 };

enum nvme_status events_request(struct command* command);
/* If the command is a waiting request, completes it with its `stop` status. */
void events_withdraw(struct command* command);

void events_raise(enum event_kind kind, uint8_t information);
void events_note_log_read(uint8_t log);
void events_reset(void);
