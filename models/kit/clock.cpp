#include "models/kit/clock.hpp"

#include "models/kit/error.hpp"

#include <cmath>

namespace coffer::kit {
namespace {

// One of them is 1.
std::uint64_t ticks_in_picosecond = 1, picoseconds_in_tick = 1;

} // namespace

void KernelClock::adopt_resolution() {
    const sc_core::sc_time resolution = sc_core::sc_get_time_resolution();
    const double picoseconds = resolution.to_seconds() * std::pico::den;
    picoseconds_in_tick = std::max(std::llround(picoseconds), 1LL);
    ticks_in_picosecond = std::max(std::llround(1 / picoseconds), 1LL);
    counts_picoseconds = picoseconds_in_tick == ticks_in_picosecond;
    if (Time{picoseconds_in_tick} > 1ns)
        throw InputError("the time resolution is {}, which is too coarse for Coffer's models; set one of 1 ns or finer",
                         resolution.to_string());
}

Time KernelClock::to_picoseconds(std::uint64_t ticks) noexcept {
    return Time{ticks / ticks_in_picosecond * picoseconds_in_tick};
}

std::uint64_t KernelClock::to_ticks(Time time) noexcept {
    return (time.count() + picoseconds_in_tick - 1) / picoseconds_in_tick * ticks_in_picosecond;
}

Time KernelClock::now() noexcept {
    return from_kernel(sc_core::sc_time_stamp());
}

} // namespace coffer::kit
