/* A command line that programs share: PROGRAM COMMAND NUMBER... NAME=NUMBER... */
#pragma once

#include <stdbool.h>
#include <stdint.h>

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

/* Returns the one of the commands, whose list ends with a nameless one, that the words name, with its parameters set;
 * or else NULL, having printed the usage. */
const struct command* command_parse(const char* program, const struct command* commands, int argc, char** argv);
