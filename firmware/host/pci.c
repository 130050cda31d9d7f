#include "firmware/host/pci.h"

#include "firmware/abi/board.h"
#include "firmware/abi/pci.h"
#include "firmware/runtime/cpu.h"

static void set_bar(uintptr_t config, uint32_t address) {
    write32(config + PCI_BAR0, address);
    if (read32(config + PCI_BAR0) & PCI_BAR_64_BIT)
        write32(config + PCI_BAR0 + sizeof address, 0);
}

bool pci_claim(uint32_t class_code, uint32_t index, struct pci_device* device) {
    for (uint32_t slot = 0, passed = 0; slot < PCI_DEVICES_PER_BUS; ++slot) {
        const uintptr_t config = BOARD_ECAM + (slot << PCI_ECAM_DEVICE_SHIFT);
        if (read32(config + PCI_CLASS) >> 8 != class_code ||
            (device->config ? config != device->config : passed++ < index))
            continue;

        /* The bits of a BAR that cannot be set give its size. */
        write16(config + PCI_COMMAND, PCI_COMMAND_INTX_DISABLE);
        write32(config + PCI_BAR0, UINT32_MAX);
        const uint32_t size = -(read32(config + PCI_BAR0) & ~PCI_BAR_FLAGS);
        const uint32_t room = BOARD_PCI_WINDOW_SIZE / BOARD_MAX_DRIVES, address = BOARD_PCI_WINDOW + index * room;
        if (size == 0 || size > room)
            return false;
        set_bar(config, address);
        const uint32_t pin = read8(config + PCI_INTERRUPT_PIN);
        *device = (struct pci_device){config, address, BOARD_IRQ_PCI + (slot + pin - 1) % 4};
        pci_quiet(device);
        return true;
    }
    return false;
}

void pci_quiet(const struct pci_device* device) {
    write16(device->config + PCI_COMMAND, PCI_COMMAND_MEMORY | PCI_COMMAND_INTX_DISABLE);
}

void pci_activate(const struct pci_device* device) {
    write16(device->config + PCI_COMMAND, PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER);
}

void pci_release(const struct pci_device* device) {
    write16(device->config + PCI_COMMAND, 0);
    set_bar(device->config, 0);
}
