#pragma once

#include "models/kit/registry.hpp"
#include "models/kit/units.hpp"
#include "platform/workload/workload.hpp"

#include <array>

namespace coffer::bench {

/// Counts finished requests and their latencies, in memory that does not grow with their number.
class IoTally {
public:
    void record(workload::Operation operation, std::uint64_t bytes, std::uint64_t verified_bytes, Time latency);

    /// Declares the tally's statistics. `elapsed` is the time over which they were counted.
    void declare(const kit::Scope& scope, const std::function<Time()>& elapsed) const;
    /// And those that only a drive has.
    void declare_for_drive(const kit::Scope& scope, const std::function<Time()>& elapsed) const;

    std::uint64_t written_bytes() const { return of(workload::Operation::write).bytes; }
    /// Of reads and writes, in 16 buckets to the octave: the upper bound in nanoseconds and the count of each that has
    /// any.
    std::vector<std::pair<double, std::uint64_t>> distribution() const;

private:
    struct Total {
        std::uint64_t requests = 0, bytes = 0;
        double latency_ns = 0;
    };

    const Total& of(workload::Operation operation) const { return totals_[static_cast<int>(operation)]; }
    /// Over reads and writes: never below the true value, and at most 0.1% above.
    double percentile(double share) const;

    std::array<Total, 4> totals_{};
    std::uint64_t verified_bytes_ = 0;
    std::vector<std::vector<std::uint64_t>>
        histogram_; ///< By the bits that a latency has beyond its leading ones, then those
    Time longest_{};
};

} // namespace coffer::bench
