#pragma once

#include "models/kit/units.hpp"

#include <systemc>

namespace coffer::kit {

/// The models count in picoseconds, and the SystemC kernel in whatever resolution its design has chosen.
class KernelClock {
public:
    /// Fixes the kernel's resolution. Throws InputError if that is too coarse to time a bus.
    static void adopt_resolution();

    static inline bool counts_picoseconds = true;
    /// Both round so that a delay is never shorter in the kernel than in the models.
    [[gnu::cold]] static Time to_picoseconds(std::uint64_t ticks) noexcept;
    [[gnu::cold]] static std::uint64_t to_ticks(Time time) noexcept;

    [[gnu::pure]] static Time now() noexcept;
};

inline Time from_kernel(const sc_core::sc_time& time) {
    return KernelClock::counts_picoseconds ? Time{time.value()} : KernelClock::to_picoseconds(time.value());
}
/// An sc_time is only its value. `from_value` would be a call into the shared library, several times at every socket.
inline sc_core::sc_time to_kernel(Time time) {
    using Value = sc_core::sc_time::value_type;
    static_assert(std::is_standard_layout_v<sc_core::sc_time> && sizeof(sc_core::sc_time) == sizeof(Value));
    sc_core::sc_time converted;
    reinterpret_cast<Value&>(converted) = KernelClock::counts_picoseconds ? time.count() : KernelClock::to_ticks(time);
    return converted;
}

/// The time of a Scheduler that runs ahead of the kernel. It is negative while there is none.
inline Time time_ahead{-1};

/// The simulation's time, which temporally decoupled initiators may be ahead of.
inline Time now() {
    if (time_ahead < Time{}) [[unlikely]]
        return KernelClock::now();
    return time_ahead;
}

} // namespace coffer::kit
