#include "models/board/host.hpp"

#include "models/board/device_tree.hpp"

namespace coffer::board {

Host::Host(const sc_core::sc_module_name& name, kit::Context& context, pcie::RootComplex& root_complex)
    : Device(name, context),
      bus("bus", context, make_initiators(root_complex),
          {{"RAM", BOARD_RAM, ram.size(), &ram.port},
           {"PLIC", BOARD_PLIC, BOARD_PLIC_SIZE, &plic.registers},
           {"Mailbox", BOARD_MAILBOX, BOARD_DEVICE_SIZE, &mailbox.registers},
           {"PCIe window", BOARD_PCI_WINDOW, BOARD_PCI_WINDOW_SIZE, &root_complex.window, BOARD_PCI_WINDOW},
           {"PCIe ECAM", BOARD_ECAM, BOARD_ECAM_SIZE, &root_complex.ecam},
           {"CLINT", BOARD_CLINT, BOARD_CLINT_SIZE, &clint.registers},
           {"UART", BOARD_UART, BOARD_DEVICE_SIZE, &uart.registers},
           {"Finisher", BOARD_FINISHER, BOARD_DEVICE_SIZE, &finisher.registers},
           {"Vault", BOARD_VAULT, BOARD_DEVICE_SIZE, &vault.registers},
           {"Boot memory", BOARD_BOOT_MEMORY, boot_memory.size(), &boot_memory.port}}) {
    for (std::size_t id = 0; id < harts.size(); ++id) {
        clint.software_interrupts[id].bind(harts[id].software_interrupt);
        clint.timer_interrupts[id].bind(harts[id].timer_interrupt);
        plic.targets[2 * id].bind(harts[id].external_interrupt);
        mailbox.interrupts[id].bind(plic.sources[BOARD_IRQ_MAILBOX + id]);
    }
    uart.interrupt.bind(plic.sources[BOARD_IRQ_UART]);
    root_complex.interrupt.bind(plic.sources[BOARD_IRQ_PCI + pcie::RootComplex::slot]);
}

std::vector<tlm::tlm_initiator_socket<64>*> Host::make_initiators(pcie::RootComplex& root_complex) {
    harts.init(*hart_count, [this](const char* name, std::size_t id) {
        return new cpu::Hart(name, context(), processor, id, std::bind_front(&Clint::time_at, &clint));
    });
    std::vector<tlm::tlm_initiator_socket<64>*> initiators{&debugger, &root_complex.memory};
    for (cpu::Hart& hart : harts)
        initiators.push_back(&hart.bus);
    return initiators;
}

void Host::power_on() {
    const std::uint64_t tree_address = BOARD_RAM + ram.size() - (2_MiB).count;
    debugger.debug(*kit::Transaction::write(tree_address, make_device_tree(harts.size(), *ram_size)));
    processor.programs = {boot_rom, firmware};
    for (const cpu::ElfImage* program : processor.programs)
        cpu::load_program(*program, debugger);
    for (cpu::Hart& hart : harts)
        hart.reset_vector = {.pc = boot_rom->entry(), .a1 = tree_address, .a2 = firmware->entry()};
}

} // namespace coffer::board
