#pragma once

#include "platform/machines/machine.hpp"

#include <set>

namespace coffer::bench {

/// Measures for how long a machine has shown no sign of life, leaving out what is only slowness.
///
/// - A core's time counts only as far as its work would have taken that long with the default clock and memory.
/// - A host's hart that never sleeps is computing, and not waiting, while its registers keep taking new values. But an
///   endless loop can count, so that is a sign of life only for a long time. So is the sleep of software that may
///   sleep.
/// - Work on a drive's flash or buffer is a sign of life. But firmware can collect garbage for ever and serve nobody,
///   so it ceases to be one after both a long time and more operations than any drain or recovery needs.
class Silence {
public:
    Silence(machines::Machine& machine, Time timeout);

    /// To be called at short intervals, with the time of the latest progress. Returns the length of the silence.
    Time measure(Time last_progress, bool may_sleep);

private:
    /// By how much the slowest core has fallen behind one with the default timings since the last call.
    Time slowness();
    bool is_computing();
    std::uint64_t drive_operations() const;
    std::uint64_t operations_of_longest_job() const;

    machines::Machine& machine_;
    const Time timeout_;
    std::vector<Time> behind_;     ///< For each core, in all
    std::set<std::size_t> states_; ///< Digests of the registers that have been seen since the latest progress
    Time progress_{}, began_{};
    std::uint64_t operations_ = 0, most_operations_ = 0;
};

} // namespace coffer::bench
