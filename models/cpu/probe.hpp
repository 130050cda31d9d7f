#pragma once

#include "models/cpu/isa.hpp"
#include "models/cpu/privilege.hpp"

namespace coffer::cpu {

/// A core's own counts, from which the guest's counters are derived.
struct Counts {
    std::uint64_t cycles, instructions;
};

/// Watches a core from outside the simulation: a debugger, a profiler. Only the instructions that it wants are slowed
/// down, and blocks, slices and counts are the same as without it.
class Probe {
public:
    virtual ~Probe() = default;

    /// Asked when the instruction is decoded. If the answer changes, call `Core::reconsider_probes`.
    virtual bool wants(std::uint64_t pc, const Instruction& instruction) const = 0;

    /// The core is about to execute a wanted instruction, and its pc, registers and counts are up to date. It may block
    /// or throw as an Environment call may. False if this decoded copy of the instruction is of no more interest.
    virtual bool reach(const Instruction& instruction) = 0;

    /// The core is about to leave the code at its pc by a trap or a return from one, which has this cost.
    virtual void changes_flow(Counts /*cost*/) {}
    /// The core's counts are going into the statistics.
    virtual void counted() {}
    virtual void slice_ended() {}
};

/// Where a core stands in a program: all that it takes to walk the stack.
struct Snapshot {
    std::uint64_t pc = 0;
    std::array<std::uint64_t, 32> x{};
    Privilege privilege = Privilege::machine;
};

} // namespace coffer::cpu
