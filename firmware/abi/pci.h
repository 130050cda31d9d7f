/* Configuration space, after the PCI Express Base Specification, chapter 7. */
#pragma once

enum { PCI_ECAM_DEVICE_SHIFT = 15, PCI_CONFIG_SIZE = 0x1000, PCI_DEVICES_PER_BUS = 32 };

enum pci_header {
    PCI_VENDOR = 0x00,
    PCI_DEVICE = 0x02,
    PCI_COMMAND = 0x04,
    PCI_STATUS = 0x06,
    PCI_CLASS = 0x08, /* above the revision's byte */
    PCI_CACHE_LINE = 0x0c,
    PCI_BAR0 = 0x10,
    PCI_SUBSYSTEM = 0x2c,
    PCI_CAPABILITIES = 0x34,
    PCI_INTERRUPT_LINE = 0x3c,
    PCI_INTERRUPT_PIN = 0x3d,
};

enum {
    PCI_COMMAND_MEMORY = 1 << 1,
    PCI_COMMAND_MASTER = 1 << 2,
    PCI_COMMAND_ERROR_REPORTS = 1 << 6 | 1 << 8,
    PCI_COMMAND_INTX_DISABLE = 1 << 10,
    PCI_STATUS_INTERRUPT = 1 << 3,
    PCI_STATUS_CAPABILITIES = 1 << 4,
    PCI_BAR_64_BIT = 0x4,
    PCI_BAR_FLAGS = 0xf,
    PCI_CLASS_HOST_BRIDGE = 0x060000,
    PCI_CLASS_NVME = 0x010802,
    PCI_VENDOR_COFFER = 0xc0ff, /* not assigned by PCI-SIG, so no driver applies quirks to it */
};

enum pci_capability { PCI_CAP_POWER = 0x01, PCI_CAP_EXPRESS = 0x10, PCI_CAP_MSIX = 0x11 };

/* Each of these three has a capability's offsets, then its bits. */
enum pci_power { PCI_POWER_CONTROL = 4, PCI_POWER_D0 = 0, PCI_POWER_D3_HOT = 3, PCI_POWER_STATE = 3 };

enum pci_express {
    PCI_EXPRESS_DEVICE_CAPABILITIES = 0x04,
    PCI_EXPRESS_DEVICE_CONTROL = 0x08,
    PCI_EXPRESS_LINK_CAPABILITIES = 0x0c,
    PCI_EXPRESS_LINK_CONTROL = 0x10,
    PCI_EXPRESS_LINK_STATUS = 0x12,
    PCI_EXPRESS_DEVICE_CAPABILITIES_2 = 0x24,
    PCI_EXPRESS_DEVICE_CONTROL_2 = 0x28,
    PCI_EXPRESS_LINK_SPEEDS = 0x2c,
    PCI_EXPRESS_LINK_CONTROL_2 = 0x30,
    PCI_EXPRESS_CAN_RESET_FUNCTION = 1 << 28,
    PCI_EXPRESS_RESET_FUNCTION = 1 << 15,
    PCI_EXPRESS_TIMEOUT_DISABLE = 1 << 4, /* in Device Capabilities 2, and in Device Control 2 */
};

enum pci_msix {
    PCI_MSIX_CONTROL = 2,
    PCI_MSIX_TABLE = 4,
    PCI_MSIX_PENDING = 8,
    PCI_MSIX_MASK_ALL = 1 << 14,
    PCI_MSIX_ENABLE = 1 << 15,

    PCI_MSIX_ENTRY_ADDRESS = 0,
    PCI_MSIX_ENTRY_DATA = 8,
    PCI_MSIX_ENTRY_MASK = 12,
    PCI_MSIX_ENTRY_SIZE = 16,
};
