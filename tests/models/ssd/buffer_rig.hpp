#pragma once

#include "models/ssd/write_buffer.hpp"
#include "tests/support/stand_ins.hpp"

namespace coffer::test {

/// A write buffer with a requester wired straight to each of its arrays.
template <typename Buffer = ssd::WriteBuffer>
struct BufferRig : Simulation {
    template <typename... Args>
    explicit BufferRig(kit::Timing timing, Args... args) : Simulation(timing), buffer("buffer", context, args...) {
        slots.port.bind(buffer.slots.port);
        tags.port.bind(buffer.tags.port);
    }

    Buffer buffer;
    Requester slots{"slots", context}, tags{"tags", context};
};

} // namespace coffer::test
