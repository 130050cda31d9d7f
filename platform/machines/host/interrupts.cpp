#include "platform/machines/host/interrupts.hpp"

namespace coffer::machines {
namespace {

peripherals::Imsic::Deliver to_files_of(sc_core::sc_vector<cpu::Hart>& harts, cpu::Privilege mode) {
    return [&harts, mode](unsigned hart, std::uint32_t identity) { harts[hart].receive_message(mode, identity); };
}

} // namespace

InterruptControllers::InterruptControllers(kit::Context& context, unsigned hart_count,
                                           sc_core::sc_vector<cpu::Hart>& harts)
    : clint("clint", context, hart_count, Hertz{BOARD_TIMEBASE_HZ}), plic("plic", context, 2 * hart_count),
      machine_imsic("machine_imsic", context, hart_count, to_files_of(harts, cpu::Privilege::machine)),
      supervisor_imsic("supervisor_imsic", context, hart_count, to_files_of(harts, cpu::Privilege::supervisor)),
      aplic("aplic", context, supervisor_imsic) {
    for (unsigned source = 0; source < BOARD_IRQ_COUNT; ++source)
        sources.emplace_back([this, source](bool level) {
            plic.sources[source].drive(level);
            aplic.sources[source].drive(level);
        });
}

void InterruptControllers::connect(sc_core::sc_vector<cpu::Hart>& harts) {
    for (std::size_t id = 0; id < harts.size(); ++id) {
        clint.software_interrupts[id].bind(harts[id].software_interrupt);
        clint.timer_interrupts[id].bind(harts[id].timer_interrupt);
        clint.supervisor_timer_interrupts[id].bind(harts[id].supervisor_timer_interrupt);
        harts[id].supervisor_deadline = std::bind_front(&peripherals::Clint::set_supervisor_deadline, &clint, id);
        plic.targets[2 * id].bind(harts[id].external_interrupt);
        plic.targets[2 * id + 1].bind(harts[id].supervisor_external_interrupt);
    }
}

} // namespace coffer::machines
