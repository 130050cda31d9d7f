#pragma once

#include "models/kit/statistic.hpp"

#include <vector>

namespace coffer::kit {

/// An engine or a bank that does one thing at a time, and may be booked out of order: work that is booked for later
/// leaves the time before it free.
class Calendar {
public:
    /// It remembers at least `memory` intervals. No gap before those can be booked any more.
    explicit Calendar(TimeCounter& busy, std::size_t memory = 256) : booked_(&busy), memory_(memory) {}

    /// Books the first gap from `earliest` on that is long enough, and returns the end of the work.
    Time book(Time earliest, Time duration);

private:
    struct Interval {
        Time begin, end;
    };

    TimeCounter* booked_;
    std::size_t memory_;
    std::vector<Interval> busy_; ///< In order, and not touching
    Time forgotten_{};
};

} // namespace coffer::kit
