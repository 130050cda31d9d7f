/* The command line that the storage programs share: PROGRAM COMMAND NUMBER... NAME=NUMBER... */
#pragma once

#include "firmware/host/program.h"

enum { MOST_PARAMETERS = 7 };

struct parameter {
    const char* name;
    bool positional; /* and so required; these come first */
    uint64_t least, most;
    uint64_t value; /* the default, until the command line is parsed */
};

struct command {
    const char* name;
    void (*body)(void);
    struct parameter* parameters[MOST_PARAMETERS + 1];
};

/* Carries out one of the commands, whose list ends with a nameless one, and returns the exit status. Its body finds
 * the threads, the heap and the drive ready. */
int command_main(const char* program, const struct command* commands, int argc, char** argv,
                 const struct services* services);
