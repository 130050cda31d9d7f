/* Finding a device on bus 0 and giving it an address. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct pci_device {
    uintptr_t config;
    uintptr_t registers; /* BAR 0 */
    uint32_t interrupt;  /* the PLIC's source */
};

/* Gives one of the first four devices of a class its address, and leaves it quiet. One that was claimed before is
 * looked for only where it was, or it would be taken for its neighbour when a link is down. */
bool pci_claim(uint32_t class_code, uint32_t index, struct pci_device* device);
/* A quiet device answers at its registers. An active one may also use memory and its interrupt pin. */
void pci_quiet(const struct pci_device* device);
void pci_activate(const struct pci_device* device);
void pci_release(const struct pci_device* device);
