/* The commands that tasks give to the driver. Any of the calls that start one may wait. */
#pragma once

#include "firmware/host/block/volume.h"

/* The most that a command carries without a PRP list of the caller's. */
enum { IO_MOST_PAGES = 32 };

/* Commands that are waited for together. All zeros is an empty group. */
struct io_group {
    uint32_t pending;
    enum nvme_status status; /* the first failure */
    uint32_t result;
    struct list waiters;
};

/* Starts a copy of the request. */
void io_start(struct io_group* group, const struct request* request);
/* Starts to read or write sectors of the namespace, in as many commands as it takes. */
void io_move(struct io_group* group, const struct volume* volume, enum nvme_io_opcode opcode, uint64_t first,
             uint64_t count, void* memory);
enum nvme_status io_wait(struct io_group* group);

/* These start and wait. */
enum nvme_status io_execute(const struct request* request);
enum nvme_status io_transfer(const struct volume* volume, enum nvme_io_opcode opcode, uint64_t first, uint64_t count,
                             void* memory);
enum nvme_status io_deallocate(const struct volume* volume, uint64_t first, uint32_t count);
/* Makes all that has completed durable. */
enum nvme_status io_flush(const struct volume* volume);

/* Tells the groups of this hart's commands that have finished. */
void io_reap(void);
/* Whether there are any. It needs no lock. */
bool io_is_due(void);

/* For a reset, and without the lock. While stopped, commands end as aborted before they reach the driver. */
void io_set_stopped(bool stop);
bool io_is_stopped(void);
bool io_is_in_driver(void);
