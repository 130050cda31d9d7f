#pragma once

#include "firmware/abi/ssd.h"
#include "models/kit/medium.hpp"

#include <cstring>

namespace coffer::ssd {

/// The end of the controller's DRAM, which a small reserve of energy saves in a serial flash chip at a cut, whatever
/// the kind of write buffer. Its first word is an hour meter: each cut adds the ticks for which the power was on.
class RetainedMemory : public kit::Device {
public:
    RetainedMemory(const sc_core::sc_module_name& name, kit::Context& context, ByteSpan dram)
        : Device(name, context), cells(*this, "cells", {1, SSD_RETAINED_SIZE}, kit::Trust::drive),
          live_(dram.last(SSD_RETAINED_SIZE)) {
        power().hold_up(kit::HoldUp::modules, [this] { power().carry([this] { save(); }); });
    }

    kit::Medium cells;

private:
    void power_on() override {
        cells.read(0, live_);
        on_since_ = kit::now();
    }

    void save() {
        std::uint64_t ticks = 0;
        std::memcpy(&ticks, live_.data(), sizeof ticks);
        ticks += Hertz{SSD_TIMEBASE_HZ}.cycles_in(kit::now() - on_since_);
        cells.write(0, live_);
        cells.write(0, bytes_of(ticks));
    }

    ByteSpan live_;
    Time on_since_{};
};

} // namespace coffer::ssd
