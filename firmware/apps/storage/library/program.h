#pragma once

#include "firmware/apps/common/command.h"
#include "firmware/host/program.h"

/* Carries out one of the commands, and returns the exit status. Its body finds the threads, the heap and the drive
 * ready. */
int command_main(const char* program, const struct command* commands, int argc, char** argv,
                 const struct services* services);
