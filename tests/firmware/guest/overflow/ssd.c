/* The stock firmware with admin commands that go wrong. cdw10 is how many bytes of its stack a command takes. */
#include "firmware/ssd/nvme/command.h"
#include "tests/firmware/guest/overflow/dive.h"

enum { RETURN = 0xc0, WAIT = 0xc4, BREAK_INVARIANT = 0xc8, TRAP = 0xcc };

enum nvme_status vendor_execute(struct command* command) {
    const uint8_t opcode = command->entry->opcode;
    REQUIRE(opcode != BREAK_INVARIANT);
    if (opcode == TRAP)
        read8(0);
    dive(command->entry->cdw10, opcode == WAIT ? sleep_briefly : NULL);
    return NVME_SUCCESS;
}
