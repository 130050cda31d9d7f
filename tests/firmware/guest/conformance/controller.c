/* Enable, reset and shutdown (NVM Express 1.4, 3.1, 7.3 and 7.6). */
#include "tests/firmware/guest/bare_host.h"

#include <string.h>

static void check_fatal_until_reset(void) {
    EVENTUALLY(get(NVME_CSTS) == NVME_CSTS_FATAL);
    disable();
    enable();
    CHECK_RUNS(IO, FLUSH);
}

TEST("the capabilities and version are read-only, and read alike whole or in halves") {
    const uint64_t capabilities = read64(drive.registers + NVME_CAP);
    write64(drive.registers + NVME_CAP, ~capabilities);
    put(NVME_VS, 0);
    CHECK_EQUAL((uint64_t)get(NVME_CAP + 4) << 32 | get(NVME_CAP), capabilities);
    CHECK(capabilities >> NVME_CAP_NVM_SET_SHIFT & 1);
    CHECK_EQUAL(get(NVME_VS), NVME_VERSION);
}

TEST("enabling with a command set, page size or arbitration that is not offered is fatal until a reset") {
    static const uint32_t unsupported[] = {1 << 4, NVME_CC_PAGE_SIZE, NVME_CC_ARBITRATION};
    for (uint32_t index = 0; index < COUNT(unsupported); ++index) {
        disable();
        configure(ENABLED | unsupported[index]);
        check_fatal_until_reset();
    }
}

TEST("enabling with an admin queue of one entry is fatal until a reset") {
    for (uint32_t shift = 0; shift <= 16; shift += 16) {
        disable();
        put(NVME_AQA, 7 << shift);
        put(NVME_CC, ENABLED);
        check_fatal_until_reset();
    }
}

TEST("an admin queue where there is no memory is fatal") {
    static const enum nvme_register bases[] = {NVME_ASQ, NVME_ACQ};
    for (uint32_t index = 0; index < COUNT(bases); ++index) {
        disable();
        configure(0);
        write64(drive.registers + bases[index], NOWHERE);
        put(NVME_CC, ENABLED);
        EVENTUALLY(get(NVME_CSTS) == NVME_CSTS_READY);
        submit(ADMIN, identify_command(NVME_IDENTIFY_CONTROLLER, 0));
        EVENTUALLY(get(NVME_CSTS) & NVME_CSTS_FATAL);
    }
}

TEST("a reset keeps the admin queue's registers, and deletes the I/O queues") {
    const uint32_t sizes = get(NVME_AQA);
    create_pair(2, 8, 8, 0);
    disable();
    CHECK_EQUAL(get(NVME_AQA), sizes);
    CHECK_EQUAL(get(NVME_ASQ), (uintptr_t)submission_rings[ADMIN].entries);
    enable();
    CHECK_EQUAL(run(ADMIN, COMMAND(NVME_DELETE_SQ, .cdw10 = 2)), NVME_INVALID_QUEUE_ID);
}

TEST("once a reset is over, the commands that it cut short touch no memory") {
    const struct nvme_command read = long_read();
    for (uint32_t count = 0; count < 8; ++count)
        submit(IO, read);
    sleep_ticks(300 * MICROSECOND);
    disable();
    fill_blocks((void*)read.prp1, 0, BLOCKS_PER_PAGE, 1);
    memset((void*)completion_rings[IO].entries, 0, sizeof completion_rings[IO].entries);
    settle();
    CHECK(holds_blocks((void*)read.prp1, 0, BLOCKS_PER_PAGE, 1) && !has_entry(IO));
}

TEST("a reset that overtakes an enable never leaves the controller ready without queues") {
    put(NVME_CC, ENABLED | NVME_CC_SHUTDOWN_NORMAL); /* The next enable must write to flash, and so is slow. */
    EVENTUALLY(get(NVME_CSTS) & NVME_CSTS_SHUT_DOWN);
    disable();
    configure(ENABLED);
    sleep_ticks(50 * MICROSECOND);
    disable();
    configure(ENABLED);
    while (get(NVME_CSTS) != NVME_CSTS_READY) { /* no pauses, in which a false start could pass unseen */
    }
    for (uint32_t poll = 0; poll < 100; ++poll)
        CHECK_EQUAL(get(NVME_CSTS), NVME_CSTS_READY);
    create_pair(IO, 8, 8, 0);
}

TEST("a normal or an abrupt shutdown completes, and a reset brings the data back") {
    for (uint32_t kind = 1; kind <= 2; ++kind) {
        write_blocks(1, 3, 20, kind);
        put(NVME_CC, ENABLED | kind * NVME_CC_SHUTDOWN_NORMAL);
        EVENTUALLY((get(NVME_CSTS) & NVME_CSTS_SHUTDOWN) == NVME_CSTS_SHUT_DOWN);
        disable();
        enable();
        CHECK(reads_as(1, 3, 20, kind));
    }
}

TEST("a controller that is not enabled can be shut down") {
    disable();
    put(NVME_CC, NVME_CC_SHUTDOWN_NORMAL);
    EVENTUALLY(get(NVME_CSTS) == NVME_CSTS_SHUT_DOWN);
}

TEST("only the right word resets the subsystem, which is reported until the host clears that") {
    CHECK(read64(drive.registers + NVME_CAP) >> NVME_CAP_SUBSYSTEM_RESET_SHIFT & 1);
    write_blocks(1, 0, 8, 3);
    set_feature(NVME_FEATURE_COALESCING, 7);
    put(NVME_NSSR, 1);
    CHECK_RUNS(IO, FLUSH);
    put(NVME_NSSR, NVME_NSSR_RESET);
    CHECK(pci_claim(PCI_CLASS_NVME, 0, &drive));
    EVENTUALLY(get(NVME_CSTS) == NVME_CSTS_SUBSYSTEM_RESET);
    CHECK_EQUAL(get(NVME_CC), 0);
    put(NVME_CSTS, NVME_CSTS_SUBSYSTEM_RESET);
    enable();
    CHECK(get_feature(NVME_FEATURE_COALESCING, 0) == 0 && reads_as(1, 0, 8, 3));
}
