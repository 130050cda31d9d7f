#pragma once

#include "models/cpu/probe.hpp"

#include <map>
#include <string>
#include <vector>

namespace coffer::cpu {
class Hart;
}

namespace coffer::debug {

/// The call stacks of some harts, in lines that each begin with a newline. Harts that stand alike share one.
std::string backtraces(const std::vector<cpu::Hart*>& harts);

/// Takes a user program's backtrace when the kernel enters the function that ends it for a fault. By the time that the
/// kernel reports that, the program's memory is gone.
class FatalFault : cpu::Probe {
public:
    using Backtraces = std::map<std::uint64_t, std::string>; ///< By the pc of the fault

    FatalFault(cpu::Hart& hart, std::uint64_t function, Backtraces& taken);

private:
    bool wants(std::uint64_t pc, const cpu::Instruction&) const override { return pc == function_; }
    bool reach(const cpu::Instruction&) override;

    cpu::Hart& hart_;
    std::uint64_t function_;
    Backtraces& taken_;
};

} // namespace coffer::debug
