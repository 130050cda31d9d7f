/* A program that the agent runs for a scenario's host.exec. It has the console as its standard streams, and reaches
 * the drive through the agent, whose driver and scoreboard it shares. */
#pragma once

#include "firmware/abi/mailbox.h"

#include <stdbool.h>

struct persistent_memory {
    uint8_t* base;
    uint64_t size; /* zero if the machine has none */
    /* False with strict persistency or eADR, where stores become durable in order with no clean and no fence. */
    bool needs_flush;
};

struct services {
    /* Carries out a request of the kind REQUEST_IO or REQUEST_ADMIN. */
    enum nvme_status (*execute)(struct request* request);
    struct persistent_memory pmem;
};

/* The program's entry point. What it returns is its exit status. */
int program_main(int argc, char** argv, const struct services* services);
