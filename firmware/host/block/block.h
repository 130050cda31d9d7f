/* The agent's way to its drives: through the block layer that the inventory names, or else straight to the driver.
 * The calls are like the driver's, and have its limits. See docs/block-layers.md. */
#pragma once

#include "firmware/abi/mailbox.h"

/* Each hart calls this once, before it takes interrupts. */
void block_start(void);

/* For hart 0, and for all drives. They return NULL or what went wrong. */
const char* block_connect(uint32_t harts);
const char* block_shut_down(void);
/* For a handler that is about to ask for block_connect. A busy layer would not let the hart get to it. */
void block_abort(void);

/* For an interrupt handler. `done` may be called on any hart, with interrupts masked or not. */
void block_submit(struct request* request, void (*done)(struct request*));
/* Likewise for REQUEST_IO, but `done` is called as this hart's deferred work. */
void block_submit_here(struct request* request, void (*done)(struct request*));

enum nvme_status block_execute(struct request* request);
