#pragma once

#include "models/kit/line.hpp"
#include "models/kit/registers.hpp"

namespace coffer::peripherals {

/// Goldfish's real-time clock, with its alarm. It follows simulated time, and a battery keeps it going through a power
/// cut, though not from one run to the next.
class Rtc : public kit::Device {
public:
    Rtc(const sc_core::sc_module_name& name, kit::Context& context);

    kit::RegisterBank registers{*this, "registers"};
    kit::LineOutput interrupt{*this, "interrupt"};
    kit::Number start{*this,
                      "start",
                      1'893'456'000,
                      {0, 4'000'000'000},
                      "What the real-time clock shows as a run begins, in seconds from 1970; by default the year 2030"};

    /// From 1970.
    std::chrono::nanoseconds time() const { return offset_ + std::chrono::floor<std::chrono::nanoseconds>(kit::now()); }

private:
    struct Volatile {
        std::uint32_t time_high = 0, alarm_high = 0, alarm_low = 0;
        bool is_armed = false, has_rung = false, interrupts = false;
    };

    std::uint64_t count() const { return time().count(); }
    void update();
    void power_off() override { timer_.cancel(); }

    std::chrono::nanoseconds offset_ = std::chrono::seconds(*start);
    kit::Powered<Volatile> live_{power()};
    kit::Timer timer_{scheduler(), [this] { update(); }};
};

} // namespace coffer::peripherals
