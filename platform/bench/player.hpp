#pragma once

#include "platform/bench/bench.hpp"

namespace coffer::bench {

struct PlayOptions {
    std::uint64_t warmup = 0; ///< Requests at the start that are not measured
    /// Whether the end of the warm-up or ramp restarts all the statistics, rather than only leaving its requests out.
    bool owns_measurement = false;
    /// Told of each measured request as it finishes, with its place in the order of issue.
    std::function<void(std::uint64_t number, const Disk::Request&, const Disk::Outcome&)> finished;
};

/// Prefills what a workload reads before writing it, then issues its requests. Throws Failure at the first that fails.
/// Returns the `io.*` statistics of this workload alone.
kit::Metrics play(Bench& bench, workload::Workload& workload, const PlayOptions& options = {});

} // namespace coffer::bench
