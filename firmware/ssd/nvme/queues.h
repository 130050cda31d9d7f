/* Creating and deleting queues (5.3 to 5.6). */
#pragma once

#include "firmware/ssd/nvme/command.h"

/* From AQA, ASQ and ACQ. False if they make no sense. */
bool queues_create_admin(void);
/* After a reset, which has removed them from the front end. */
void queues_forget(void);
bool queues_any_for_io(void);

enum nvme_status queues_create(struct command* command);
enum nvme_status queues_delete_submission(struct command* command);
enum nvme_status queues_delete_completion(struct command* command);
