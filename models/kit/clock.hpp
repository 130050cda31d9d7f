#pragma once

#include "models/kit/units.hpp"

#include <systemc>

namespace coffer::kit {

inline Time from_kernel(const sc_core::sc_time& time) {
    return Time{time.value()};
}
/// An sc_time is only its value. `from_value` would be a call into the shared library, several times at every socket.
inline sc_core::sc_time to_kernel(Time time) {
    using Value = sc_core::sc_time::value_type;
    static_assert(std::is_standard_layout_v<sc_core::sc_time> && sizeof(sc_core::sc_time) == sizeof(Value));
    sc_core::sc_time converted;
    reinterpret_cast<Value&>(converted) = time.count();
    return converted;
}

/// It is the kernel's, except while a Scheduler runs ahead of the kernel.
inline const sc_core::sc_time* simulation_clock = &sc_core::sc_time_stamp();

/// The simulation's time, which temporally decoupled initiators may be ahead of.
inline Time now() {
    return from_kernel(*simulation_clock);
}

} // namespace coffer::kit
