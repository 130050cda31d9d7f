/* A program that the agent runs for a scenario's host.exec. It has the console as its standard streams, and reaches
 * the drive through the agent, whose driver and scoreboard it shares. */
#pragma once

#include "firmware/abi/mailbox.h"

struct services {
    /* Carries out a request of the kind REQUEST_IO or REQUEST_ADMIN. */
    enum nvme_status (*execute)(struct request* request);
};

/* The program's entry point. What it returns is its exit status. */
int program_main(int argc, char** argv, const struct services* services);
