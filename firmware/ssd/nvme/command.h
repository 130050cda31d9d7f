/* A command's life in the firmware, from its event to its completion, and the host memory that it names. */
#pragma once

#include "firmware/ssd/buffer/buffer.h"
#include "firmware/ssd/kernel/task.h"

enum { MAX_TRANSFER_SHIFT = 10, MAX_TRANSFER = NVME_PAGE_SIZE << MAX_TRANSFER_SHIFT };

/* The identifier of the drive's only I/O command set. */
enum { NVM_COMMAND_SET = 0 };

/* Not a status: the handler has kept the command, and will complete it later. */
#define COMMAND_KEPT ((enum nvme_status)NVME_STATUS_MASK)

struct command {
    const struct nvme_command* entry;
    uint16_t slot, queue;
    bool active;
    uint8_t shift;           /* of an I/O command: a block has 2 to this power of sectors, */
    uint64_t origin;         /* and block 0 is at this sector */
    enum nvme_status stop;   /* once set, no further page is begun, and this is the command's status */
    enum nvme_status status; /* with which it last completed */
    uint32_t result;
    uint64_t bad_block; /* for the error log: the first block that failed, plus one; zero if none has */
    struct waiters watchers;
};

struct command_kind {
    enum nvme_status (*handler)(struct command* command); /* NULL for an opcode that the drive does not have */
    uint32_t effects;                                     /* for the log of commands, beyond being supported */
};

static inline bool opcode_has_data(uint8_t opcode) {
    return opcode & 3;
}

void commands_start(void);
void command_arrived(uint32_t slot, uint16_t queue);
void command_complete(struct command* command, enum nvme_status status);

struct command* command_find(uint16_t queue, uint16_t id);
/* Stops a queue's commands where they can be stopped, and waits until the front end holds none. */
void commands_stop(uint16_t queue, enum nvme_status status);

const struct command_kind* admin_kind(uint8_t opcode);
const struct command_kind* io_kind(uint8_t opcode);
enum nvme_status admin_execute(struct command* command);
enum nvme_status io_execute(struct command* command);
/* Admin commands that the stock firmware does not know. A variant may define this to add its own. */
enum nvme_status vendor_execute(struct command* command);
