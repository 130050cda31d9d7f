/* The command line that the persistent-memory workloads share. See docs/programs.md. */
#include "firmware/apps/common/number.h"
#include "firmware/apps/pmem/commands.h"
#include "firmware/host/program.h"

#include <stdio.h>
#include <string.h>

enum { AGNOSTIC_STACK_SIZE = 16384 };

/* The link says which one this is. */
extern const struct workload this_workload;

int call_on_stack(const void* argument, int (*function)(const void* argument), void* stack_top);

struct invocation {
    void (*body)(struct pool* pool, const void* command);
    struct command command;
    bool agnostic;
    struct persistent_memory memory; /* the pool's */
};

static bool parse(int argc, char** argv, struct invocation* call) {
    if (argc == 2 && strcmp(argv[1], "check") == 0) {
        call->body = command_check;
        return true;
    }
    if (argc != 3 && argc != 4)
        return false;
    const char* option = argc == 4 ? argv[3] : NULL;
    if (strcmp(argv[1], "create") == 0) {
        call->body = command_create;
        if (option &&
            (strncmp(option, "seed=", 5) != 0 || !parse_number(option + 5, 0, UINT64_MAX, &call->command.seed)))
            return false;
        return parse_number(argv[2], 1, MOST_ITEMS, &call->command.count);
    }
    if (strcmp(argv[1], "run") == 0) {
        call->body = command_run;
        call->agnostic = option != NULL;
        if (option && strcmp(option, "agnostic") != 0)
            return false;
        return parse_number(argv[2], 0, MOST_OPERATIONS, &call->command.count);
    }
    return false;
}

/* All that a run works with lies in the pool, in this frame or below it. So where the stack is decides the form. */
static int execute(const void* argument) {
    const struct invocation call = *(const struct invocation*)argument;
    struct pool pool;
    pool_attach(&pool, call.memory.base, call.memory.size, call.memory.needs_flush);
    const char* failure = pool_try(&pool, call.body, &call.command);
    if (failure)
        printf("%s: %s\n", this_workload.name, failure);
    return failure ? 1 : 0;
}

int program_main(int argc, char** argv, const struct services* services) {
    const char* name = this_workload.name;
    struct invocation call = {.command = {.workload = &this_workload, .seed = 1}, .memory = services->pmem};
    if (!parse(argc, argv, &call)) {
        printf("usage: %s create ITEMS [seed=N]      (1 to %u items)\n", name, MOST_ITEMS);
        printf("       %s run OPERATIONS [agnostic]\n", name);
        printf("       %s check\n", name);
        return 2;
    }
    if (call.memory.size <= AGNOSTIC_STACK_SIZE) {
        printf("%s: this machine has no persistent memory; choose a platform such as nvm-plain\n", name);
        return 1;
    }
    /* The pool comes first, and the NVM-agnostic form's stack follows it. */
    call.memory.size -= AGNOSTIC_STACK_SIZE;
    if (call.memory.size > MOST_POOL_SIZE)
        call.memory.size = MOST_POOL_SIZE;
    if (call.agnostic)
        return call_on_stack(&call, execute, call.memory.base + call.memory.size + AGNOSTIC_STACK_SIZE);
    return execute(&call);
}
