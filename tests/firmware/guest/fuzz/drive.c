/* Random abuse of the drive's registers, doorbells, configuration space and commands. The seed comes from the console.
 *
 * Pointers lead to an arena, to the drive itself or to nowhere, and no command names the witness namespace. But stray
 * queues lie in the arena and run whatever lands there, so a rare seed does format the witness, and fails unjustly. */
#include "tests/firmware/guest/fuzz/abuse.h"

#include <string.h>

enum { ROUNDS = 60 };

uint64_t address(void) {
    return address_for_drive();
}

/* What a driver does to a drive in any state. */
static void recover(void) {
    write16(drive.config + PCI_COMMAND, 0); /* or the drive's writes to itself could undo what follows */
    settle();
    write16(capability(PCI_CAP_POWER) + PCI_POWER_CONTROL, PCI_POWER_D0);
    write16(capability(PCI_CAP_MSIX) + PCI_MSIX_CONTROL, 0);
    write32(drive.config + PCI_BAR0 + 4, 0);
    write32(drive.config + PCI_BAR0, drive.registers);
    pci_quiet(&drive);
    disable();
    enable();
}

TEST("after any abuse, a reset brings back a working drive with its data") {
    read_seed();
    write_blocks(WITNESS, 0, 32, 1);
    memset(submission_rings[IO].entries, 0, sizeof submission_rings[IO].entries); /* or a doorbell could repeat that */
    for (uint32_t round = 1; round <= ROUNDS; ++round) {
        abuse_drive(round);
        if (below(2))
            recover();
        else
            before_each_test();
        write_blocks(1, round, 16, round);
        CHECK(reads_as(1, round, 16, round) && reads_as(WITNESS, 0, 32, 1));
    }
}
