#pragma once

#include "models/board/host.hpp"
#include "models/ssd/drive.hpp"

namespace coffer::machines {

/// The hardware of one run. SystemC elaborates once, so there is one in a process.
struct Machine {
    Machine(kit::Settings settings, kit::Timing timing, std::uint64_t seed)
        : registry{std::move(settings)}, context("sim", registry, timing, seed) {}

    kit::Registry registry;
    kit::Context context;
    pcie::RootComplex pcie{"pcie", context};
    board::Host host{"host", context, pcie};
    ssd::Drive drive{"ssd", context, pcie.link};

    std::vector<cpu::Hart*> cores() {
        std::vector<cpu::Hart*> all;
        for (cpu::Hart& hart : host.harts)
            all.push_back(&hart);
        all.push_back(&drive.core);
        return all;
    }
};

} // namespace coffer::machines
