#pragma once

#include "firmware/abi/clint.h"
#include "models/kit/line.hpp"
#include "models/kit/registers.hpp"

#include <deque>

namespace coffer::peripherals {

/// The core-local interruptor: a timer that counts from power-on, and for each hart a comparator and a doorbell.
class Clint : public kit::Device {
public:
    Clint(const sc_core::sc_module_name& name, kit::Context& context, unsigned harts, Hertz timebase);

    kit::RegisterBank registers{*this, "registers"};
    std::deque<kit::LineOutput> software_interrupts;
    std::deque<kit::LineOutput> timer_interrupts;
    std::deque<kit::LineOutput> supervisor_timer_interrupts;

    /// For Sstc, whose comparators a hart sets through a CSR.
    void set_supervisor_deadline(unsigned hart, std::uint64_t time);

    std::uint64_t time_at(Time instant) const { return timebase_.cycles_in(instant - live_->epoch) + live_->offset; }

private:
    struct PerHart {
        bool doorbell = false;
        std::uint64_t compare = ~0ULL, supervisor_compare = ~0ULL;
    };
    struct Volatile {
        std::vector<PerHart> harts;
        Time epoch{};
        std::uint64_t offset = 0;
    };

    void power_on() override { live_->epoch = kit::now(); }
    void power_off() override { alarm_.cancel(); }
    void compare();

    Hertz timebase_;
    kit::Powered<Volatile> live_;
    kit::Timer alarm_{scheduler(), [this] { compare(); }};
};

} // namespace coffer::peripherals
