/* The host's one NVMe driver. Each hart submits to a queue pair of its own. A drive has one interrupt pin, so hart 0
 * takes the interrupt and reaps every queue; a request passes from one to the other through a pointer, without locks.
 */
#pragma once

#include "firmware/abi/mailbox.h"

#include <stdbool.h>

/* These three, and admin requests, are for hart 0. They take a drive's number, and return NULL or what went wrong. */

/* Finds and resets the drive, aborts all that was in flight, and creates the queues. */
const char* nvme_connect(uint32_t index, uint32_t harts);
const char* nvme_shut_down(uint32_t index);
/* Leaves the controller reset and its BAR unassigned. */
const char* nvme_disconnect(uint32_t index);

/* Starts a request of the kind REQUEST_IO or REQUEST_ADMIN, with interrupts masked. Hart 0 later calls `done` in its
 * interrupt handler. At most AGENT_QUEUE_DEPTH on each hart, or AGENT_ADMIN_DEPTH, may be in flight. */
void nvme_submit(struct request* request, void (*done)(struct request*));

/* For hart 0, with interrupts masked: does what the drives' interrupt handlers would. False if nothing had completed.
 */
bool nvme_poll(void);

/* Submits a request, sleeps until it has finished, and returns its status without the flags. */
enum nvme_status nvme_execute(struct request* request);
