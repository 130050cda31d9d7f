#pragma once

#include "platform/bench/bench.hpp"

namespace coffer::inspect {

/// The line at an offset, with its counter, its MAC and its path up the tree, as the cut left them. It then switches
/// the machine on, so that the hardware itself recovers and judges the line, and tells what that changed.
std::string describe_line(bench::Bench& bench, std::uint64_t offset);

} // namespace coffer::inspect
