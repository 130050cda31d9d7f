#pragma once

#include "platform/bench/bench.hpp"

namespace coffer::bench {

struct PlayOptions {
    std::uint64_t warmup = 0; ///< Requests at the start, after which all statistics restart, as they do after a ramp
    /// Told of each measured request as it finishes, with its place in the order of issue, counted from 1.
    std::function<void(std::uint64_t number, const Disk::Request&, const Disk::Outcome&)> finished;
};

/// Prefills what a workload reads before writing it, then issues its requests. Throws Failure at the first that fails.
/// Returns the `io.*` statistics of this workload alone.
kit::Metrics play(Bench& bench, workload::Workload& workload, const PlayOptions& options = {});

/// Leaves the drive idle until it has emptied its buffer, so that the flash's work on the last writes is counted.
/// The time is not.
void let_drain(Bench& bench);

} // namespace coffer::bench
