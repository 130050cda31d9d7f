/* A program whose thread on hart 1 takes as many bytes of its stack as the argument says. */
#include "firmware/host/program.h"

#include "tests/firmware/guest/overflow/dive.h"

#include <stdlib.h>

static void work(uint32_t hart, void* bytes) {
    if (hart == 1)
        dive(atoi(bytes), NULL);
}

int program_main(int argc, char** argv, const struct services* services) {
    services->on_harts(2, work, argv[argc - 1]);
    return 0;
}
