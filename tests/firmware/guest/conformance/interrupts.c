/* The pin, and MSI-X. The board has no controller for messages, so they are aimed at RAM. */
#include "tests/firmware/guest/bare_host.h"

enum { QUEUE = 2, VECTOR = 5, MESSAGE = 0x600d };

static volatile uint32_t inbox;

/* As the interrupt controller sees it. No hart has the source enabled. */
static bool pin_is_high(void) {
    settle();
    return read32(BOARD_PLIC + PLIC_PENDING + drive.interrupt / 32 * sizeof(uint32_t)) >> drive.interrupt % 32 & 1;
}

static bool status_shows_interrupt(void) {
    return read16(drive.config + PCI_STATUS) & PCI_STATUS_INTERRUPT;
}

static void leave_entry_in(uint16_t queue) {
    submit(queue, FLUSH);
    EVENTUALLY(has_entry(queue));
    settle();
}

TEST("the pin is high until the last entry of every queue is acknowledged") {
    create_pair(QUEUE, 8, 8, 0);
    CHECK(!pin_is_high());
    leave_entry_in(IO);
    leave_entry_in(IO);
    leave_entry_in(QUEUE);
    take(IO);
    take(QUEUE);
    CHECK(pin_is_high());
    take(IO);
    CHECK(!pin_is_high());
}

TEST("INTMS masks the pin and INTMC lets it rise again") {
    leave_entry_in(IO);
    put(NVME_INTMS, 1);
    put(NVME_INTMS, 0);
    CHECK_EQUAL(get(NVME_INTMS) & get(NVME_INTMC), 1);
    CHECK(!pin_is_high());
    put(NVME_INTMC, 1);
    CHECK(pin_is_high());
    take(IO);
}

TEST("INTx disable holds the pin low while the status register still shows the cause") {
    change_bits16(drive.config + PCI_COMMAND, PCI_COMMAND_INTX_DISABLE, true);
    leave_entry_in(IO);
    CHECK(!pin_is_high() && status_shows_interrupt());
    change_bits16(drive.config + PCI_COMMAND, PCI_COMMAND_INTX_DISABLE, false);
    CHECK(pin_is_high());
    take(IO);
    CHECK(!pin_is_high() && !status_shows_interrupt());
}

TEST("a queue made without interrupts raises none") {
    struct nvme_command polled = create_cq_command(QUEUE, 8, 0);
    polled.cdw11 &= ~NVME_QUEUE_INTERRUPTS;
    CHECK_RUNS(ADMIN, polled);
    CHECK_RUNS(ADMIN, create_sq_command(QUEUE, 8, QUEUE));
    leave_entry_in(QUEUE);
    CHECK(!status_shows_interrupt());
}

static uintptr_t in_bar(enum pci_msix locator) {
    return drive.registers + read32(capability(PCI_CAP_MSIX) + locator);
}

static uintptr_t table_entry(enum pci_msix field) {
    return in_bar(PCI_MSIX_TABLE) + VECTOR * PCI_MSIX_ENTRY_SIZE + field;
}

static void set_control(enum pci_msix bit, bool set) {
    change_bits16(capability(PCI_CAP_MSIX) + PCI_MSIX_CONTROL, bit, set);
}

/* The vector is left masked, as reset has it. */
static void use_messages(void) {
    inbox = 0;
    write64(table_entry(PCI_MSIX_ENTRY_ADDRESS), (uintptr_t)&inbox);
    write32(table_entry(PCI_MSIX_ENTRY_DATA), MESSAGE);
    set_control(PCI_MSIX_ENABLE, true);
    create_pair(QUEUE, 8, 8, VECTOR);
}

static void unmask_vector(void) {
    write32(table_entry(PCI_MSIX_ENTRY_MASK), 0);
}

static bool is_pending(void) {
    return read32(in_bar(PCI_MSIX_PENDING)) >> VECTOR & 1;
}

static bool message_came(void) {
    settle();
    const bool came = inbox == MESSAGE;
    inbox = 0;
    return came;
}

TEST("with MSI-X each completion writes its own vector's message, and the pin stays low") {
    use_messages();
    unmask_vector();
    leave_entry_in(IO);
    CHECK(!message_came());
    for (uint32_t round = 0; round < 2; ++round) {
        leave_entry_in(QUEUE);
        CHECK(message_came() && !is_pending());
    }
    CHECK(!pin_is_high());
}

TEST("a masked vector is pending, and is sent when it is unmasked") {
    use_messages();
    leave_entry_in(QUEUE);
    CHECK(!message_came() && is_pending());
    unmask_vector();
    CHECK(message_came() && !is_pending());
}

TEST("the function's mask holds back an unmasked vector") {
    use_messages();
    unmask_vector();
    set_control(PCI_MSIX_MASK_ALL, true);
    leave_entry_in(QUEUE);
    CHECK(!message_came() && is_pending());
    set_control(PCI_MSIX_MASK_ALL, false);
    CHECK(message_came() && !is_pending());
}

TEST("a pending message waits for bus mastering") {
    use_messages();
    leave_entry_in(QUEUE);
    change_bits16(drive.config + PCI_COMMAND, PCI_COMMAND_MASTER, false);
    unmask_vector();
    CHECK(!message_came());
    change_bits16(drive.config + PCI_COMMAND, PCI_COMMAND_MASTER, true);
    CHECK(message_came());
}

TEST("a pending message is withdrawn when the host has polled its queue empty") {
    use_messages();
    leave_entry_in(QUEUE);
    take(QUEUE);
    CHECK(!is_pending());
    unmask_vector();
    CHECK(!message_came());
}

TEST("a reset lowers the pin and clears its mask") {
    leave_entry_in(IO);
    put(NVME_INTMS, 2);
    disable();
    CHECK(!pin_is_high());
    CHECK_EQUAL(get(NVME_INTMS), 0);
}
