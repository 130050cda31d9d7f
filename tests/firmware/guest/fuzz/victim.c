/* The host for hostile_ssd.c: it sets that off, with a seed from the console, and then keeps it supplied with work. */
#include "tests/firmware/guest/fuzz/abuse.h"

enum { ROUNDS = 10, SEEDS = 4096, POLLS = 40 };

uint64_t address(void) {
    return address_for_drive();
}

static void await_status(uint32_t status) {
    for (uint32_t poll = 0; poll < POLLS && get(NVME_CSTS) != status; ++poll)
        sleep_ticks(MILLISECOND / 2);
}

/* Like `before_each_test`, but it takes nothing on trust. Returns whether the drive has answered. */
static bool start_again(void) {
    pci_claim(PCI_CLASS_NVME, 0, &drive);
    reset_function();
    pci_claim(PCI_CLASS_NVME, 0, &drive);
    await_status(0);
    configure(ENABLED);
    await_status(NVME_CSTS_READY);
    submit(ADMIN, create_cq_command(IO, RING_SIZE, 0));
    sleep_ticks(MILLISECOND / 2);
    submit(ADMIN, create_sq_command(IO, RING_SIZE, IO));
    sleep_ticks(MILLISECOND / 2);
    return has_entry(ADMIN);
}

TEST("the host outlives a drive that does anything") {
    submit(IO, block_command(NVME_WRITE, read_seed() % SEEDS * BLOCKS_PER_PAGE, BLOCKS_PER_PAGE));
    for (uint32_t round = 0; round < ROUNDS; ++round) {
        abuse_drive(below(2) * round);
        putchar(start_again() ? '+' : '-');
    }
    putchar('\n');
}
