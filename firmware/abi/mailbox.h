/* How the test bench hands work to the host firmware's agent, and so to its one NVMe driver or its memory. */
#pragma once

#include "firmware/abi/nvme.h"

/* The first three hold the address of a struct request. TAKE repeats for each hart. */
enum mailbox_register {
    MAILBOX_TAKE = 0x00,     /* the next request for this hart, or 0; the hart's interrupt is high while there is one */
    MAILBOX_DONE = 0x08,     /* write a request when it has finished */
    MAILBOX_ANNOUNCE = 0x10, /* write a request of the guest's own before submitting it, so that it is checked too */
    MAILBOX_MEASURE = 0x18,  /* write 1 where a program's measured region begins, and 0 where it ends */
    MAILBOX_STRIDE = 0x20,
    MAILBOX_COUNT = 0x28, /* write an enum pmo_event, below how often it has happened */
};

enum { MAILBOX_EVENT_BITS = 8, MAILBOX_FILE_OPENED = 0xff /* an event beside those of enum pmo_event */ };

/* RAM under the agent, as offsets: its own image, a program that it runs, the bench's requests and their data, and
 * then the program's heap. Once the kernel has started, it has the first three quarters of that. */
enum {
    AGENT_PROGRAM = 0x01000000,
    AGENT_PROGRAM_SIZE = 0x01000000,
    AGENT_BUFFERS = 0x02000000,
    AGENT_BUFFERS_SIZE = 0x04000000,
    AGENT_HEAP = AGENT_BUFFERS + AGENT_BUFFERS_SIZE,
    AGENT_QUEUE_DEPTH = 256, /* of I/O commands for each hart */
    AGENT_ADMIN_DEPTH = 16,
    AGENT_MOST_ARGUMENTS = 32,
};

enum request_kind {
    REQUEST_IO,
    REQUEST_ADMIN,
    REQUEST_CONNECT,   /* find the drives, reset them and create the queues; all in flight is aborted */
    REQUEST_SHUT_DOWN, /* an orderly NVMe shutdown of each drive */
    REQUEST_RUN,       /* call command.prp1 with the command.cdw10 strings at `data`; its status is the result */
    REQUEST_KERNEL,    /* enter the kernel at command.prp1, with the struct kernel_request at `data` */
    /* On the command.cdw10 bytes of persistent memory at command.prp1. */
    REQUEST_LOAD,
    REQUEST_STORE,
    REQUEST_CLEAN, /* and fence */
    REQUEST_FLUSH, /* and fence */
};

/* The status of a request that met a bus error in memory. Its address is then in command.prp2. */
enum { REQUEST_BUS_ERROR = 0x7ff };

struct request {
    struct nvme_command command; /* the driver fills in the identifier and, if there is data, the PRPs */
    uint64_t data;
    uint64_t prp_list; /* room for an entry a page of data, and one more for each page of the list */
    uint32_t length;
    uint16_t kind;
    uint16_t drive; /* counted from zero, in the order of their slots */

    uint32_t result;
    uint16_t status;
    uint16_t finished;
};
