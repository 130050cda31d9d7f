#pragma once

#include "models/cpu/hart.hpp"
#include "models/peripherals/aplic.hpp"
#include "models/peripherals/clint.hpp"
#include "models/peripherals/plic.hpp"

namespace coffer::machines {

/// The host's interrupt controllers, and their wires to the harts. Each device's interrupt goes to both the PLIC and
/// the APLIC, and software uses whichever it has been told of.
struct InterruptControllers {
    /// The harts must exist by `connect`.
    InterruptControllers(kit::Context& context, unsigned hart_count, sc_core::sc_vector<cpu::Hart>& harts);
    void connect(sc_core::sc_vector<cpu::Hart>& harts);

    peripherals::Clint clint;
    peripherals::Plic plic;
    peripherals::Imsic machine_imsic, supervisor_imsic;
    peripherals::Aplic aplic;
    std::deque<kit::LineInput> sources;
};

} // namespace coffer::machines
