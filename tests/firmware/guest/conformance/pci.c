/* Configuration space and the BAR. */
#include "tests/firmware/guest/bare_host.h"

TEST("bus 0 has a host bridge and the drive, and an absent function reads as all ones") {
    enum { FUNCTION = PCI_CONFIG_SIZE, DEVICE = 1 << PCI_ECAM_DEVICE_SHIFT, BUS = PCI_DEVICES_PER_BUS * DEVICE };
    static const uint32_t absent[] = {FUNCTION, DEVICE, 30 * DEVICE, BUS, 255 * BUS};
    CHECK_EQUAL(read32(BOARD_ECAM + PCI_CLASS) >> 8, PCI_CLASS_HOST_BRIDGE);
    for (uint32_t index = 0; index < COUNT(absent); ++index) {
        write32(drive.config + absent[index], 0);
        CHECK_EQUAL(read32(drive.config + absent[index]), UINT32_MAX);
        CHECK_EQUAL(read8(drive.config + absent[index] + PCI_INTERRUPT_PIN), UINT8_MAX);
    }
}

TEST("the header's identity cannot be written, and its scratch registers can") {
    static const uint32_t fixed[] = {PCI_VENDOR, PCI_CLASS, PCI_SUBSYSTEM, PCI_CAPABILITIES};
    for (uint32_t index = 0; index < COUNT(fixed); ++index) {
        const uint32_t value = read32(drive.config + fixed[index]);
        write32(drive.config + fixed[index], ~value);
        CHECK_EQUAL(read32(drive.config + fixed[index]), value);
    }
    write16(drive.config + PCI_INTERRUPT_LINE, 0x0421);
    CHECK_EQUAL(read16(drive.config + PCI_INTERRUPT_LINE), 0x0121);
    write8(drive.config + PCI_CACHE_LINE, 16);
    CHECK_EQUAL(read8(drive.config + PCI_CACHE_LINE), 16);
}

TEST("the BAR is 16 KiB of 64-bit memory space, and the only one") {
    write16(drive.config + PCI_COMMAND, 0);
    for (uint32_t bar = 0; bar < 6; ++bar) {
        write32(drive.config + PCI_BAR0 + 4 * bar, UINT32_MAX);
        CHECK_EQUAL(read32(drive.config + PCI_BAR0 + 4 * bar), bar == 0   ? 0xffffc000 | PCI_BAR_64_BIT
                                                               : bar == 1 ? UINT32_MAX
                                                                          : 0);
    }
}

TEST("the registers follow the BAR") {
    const uintptr_t before = drive.registers;
    drive.registers += 0x100000;
    write32(drive.config + PCI_BAR0, drive.registers);
    CHECK_RUNS(IO, FLUSH);
    CHECK_EQUAL(read32(before + NVME_VS), UINT32_MAX);
    write32(drive.config + PCI_BAR0 + 4, 1);
    CHECK_EQUAL(get(NVME_VS), UINT32_MAX);
}

TEST("the capabilities are power management, MSI-X and a link that is fully up") {
    CHECK(read16(drive.config + PCI_STATUS) & PCI_STATUS_CAPABILITIES);
    CHECK_EQUAL(read16(capability(PCI_CAP_POWER) + PCI_POWER_CONTROL) & PCI_POWER_STATE, PCI_POWER_D0);
    CHECK(!(read16(capability(PCI_CAP_MSIX) + PCI_MSIX_CONTROL) & PCI_MSIX_ENABLE));
    const uintptr_t express = capability(PCI_CAP_EXPRESS);
    CHECK_EQUAL(read16(express + PCI_EXPRESS_LINK_STATUS) & 0x3ff,
                read32(express + PCI_EXPRESS_LINK_CAPABILITIES) & 0x3ff);
    CHECK(read32(express + PCI_EXPRESS_DEVICE_CAPABILITIES) & PCI_EXPRESS_CAN_RESET_FUNCTION);
}

TEST("the completion timeout can be disabled until a reset, and the link's target is its speed") {
    const uintptr_t express = capability(PCI_CAP_EXPRESS);
    CHECK_EQUAL(read32(express + PCI_EXPRESS_DEVICE_CAPABILITIES_2), PCI_EXPRESS_TIMEOUT_DISABLE);
    write16(express + PCI_EXPRESS_DEVICE_CONTROL_2, UINT16_MAX);
    CHECK_EQUAL(read16(express + PCI_EXPRESS_DEVICE_CONTROL_2), PCI_EXPRESS_TIMEOUT_DISABLE);
    reset_function();
    CHECK_EQUAL(read16(express + PCI_EXPRESS_DEVICE_CONTROL_2), 0);
    CHECK_EQUAL(read16(express + PCI_EXPRESS_LINK_CONTROL_2), read16(express + PCI_EXPRESS_LINK_STATUS) & 0xf);
}

TEST("without memory space the registers neither answer nor change") {
    change_bits16(drive.config + PCI_COMMAND, PCI_COMMAND_MEMORY, false);
    put(NVME_CC, 0);
    CHECK_EQUAL(get(NVME_CC), UINT32_MAX);
    change_bits16(drive.config + PCI_COMMAND, PCI_COMMAND_MEMORY, true);
    CHECK_EQUAL(get(NVME_CC), ENABLED);
}

TEST("without bus mastering a doorbell fetches nothing, and is fatal") {
    change_bits16(drive.config + PCI_COMMAND, PCI_COMMAND_MASTER, false);
    submit(IO, FLUSH);
    EVENTUALLY(get(NVME_CSTS) & NVME_CSTS_FATAL);
    CHECK(!has_entry(IO));
}

TEST("D3hot hides the registers and keeps the queues, and D1 is refused") {
    const uintptr_t control = capability(PCI_CAP_POWER) + PCI_POWER_CONTROL;
    write16(control, 1);
    CHECK_EQUAL(read16(control) & PCI_POWER_STATE, PCI_POWER_D0);
    write16(control, PCI_POWER_D3_HOT);
    const uint32_t asleep = get(NVME_CSTS);
    write16(control, PCI_POWER_D0);
    CHECK_EQUAL(asleep, UINT32_MAX);
    CHECK_RUNS(IO, FLUSH);
}

TEST("a function-level reset clears configuration space and every register, and keeps the data") {
    write_blocks(1, 0, 8, 1);
    submit(IO, long_read());
    reset_function();
    CHECK_EQUAL(read16(drive.config + PCI_COMMAND), 0);
    CHECK_EQUAL(read32(drive.config + PCI_BAR0), PCI_BAR_64_BIT);
    CHECK(pci_claim(PCI_CLASS_NVME, 0, &drive));
    EVENTUALLY(get(NVME_CSTS) == 0);
    CHECK_EQUAL(get(NVME_CC) | get(NVME_AQA) | get(NVME_ASQ) | get(NVME_ACQ), 0);
    enable();
    CHECK(reads_as(1, 0, 8, 1));
}
