/* How the test bench works the Debian guest. Its init has a port of a Virtio console, over which both send frames. */
#pragma once

#include <stdint.h>

#define GUEST_SHARE_TAG "share"
#define GUEST_COMMAND_PORT "coffer.commands"
/* Programs write a line to this one: "begin" where measuring is to begin, and "end" where it is to end. */
#define GUEST_MARK_PORT "coffer.marks"

enum guest_frame_kind {
    /* To the guest. */
    GUEST_RUN,       /* a struct guest_terminal, and then the command's words, each with a final zero */
    GUEST_INPUT,     /* once for each GUEST_WANTS_INPUT; an empty one ends the command's input */
    GUEST_KILL,      /* end the command, if it is still running */
    GUEST_SHUT_DOWN, /* end every process, unmount everything and switch off */

    /* From the guest. */
    GUEST_READY, /* it has booted */
    GUEST_WANTS_INPUT,
    GUEST_OUTPUT,
    GUEST_ERRORS,
    GUEST_STATUS, /* the command has ended: one byte, which is 128 plus the number of a signal that ended it */
};

enum { GUEST_LONGEST_FRAME = 1 << 17 };

struct guest_frame {
    uint32_t kind;
    uint32_t length; /* of what follows */
};

/* With no rows, the command has pipes and no terminal. */
struct guest_terminal {
    uint16_t rows, columns;
};
