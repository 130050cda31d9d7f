#include "firmware/apps/storage/library/program.h"

#include "firmware/apps/storage/library/drive.h"
#include "firmware/apps/storage/library/heap.h"
#include "firmware/apps/storage/library/threads.h"

#include <stdio.h>

struct invocation {
    const struct command* command;
    const struct services* services;
};

static void start(const void* context) {
    const struct invocation* call = context;
    heap_open(call->services);
    drive_open(call->services);
    call->command->body();
}

int command_main(const char* program, const struct command* commands, int argc, char** argv,
                 const struct services* services) {
    const struct command* command = command_parse(program, commands, argc, argv);
    if (!command)
        return 2;
    const char* failure = threads_main(services, start, &(struct invocation){command, services});
    if (failure)
        printf("%s: %s\n", program, failure);
    return failure ? 1 : 0;
}
