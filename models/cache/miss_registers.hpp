#pragma once

#include "models/kit/contention.hpp"

namespace coffer::memory {

/// A core's miss status holding registers (MSHRs): one for each line that is on its way to L1.
///
/// When an outer cache has the line, the miss's length is known as it begins, and it is *booked*. An out-of-order core
/// books in the order of its program, which is not that of time, so a miss may take a gap before earlier bookings. Any
/// other miss is *open* until memory answers.
class MissRegisters {
public:
    struct Gap {
        std::size_t index; ///< Of its register
        Time begin;
    };

    explicit MissRegisters(std::size_t count) : booked_(count) {}

    kit::Fetches open;
    bool are_all_open() const { return open.keys().size() >= booked_.size(); }

    /// The first from `earliest` on, in the registers that open misses leave. There must be one of those.
    Gap gap(Time earliest, Time length) const {
        Gap best{0, Time::max()};
        for (std::size_t index = 0; index < booked_.size() - open.keys().size() && best.begin > earliest; ++index) {
            const Bookings& misses = booked_[index];
            Time begin = earliest;
            for (auto next = first_after(misses, earliest); next != misses.end() && begin + length > next->begin;)
                begin = next++->end;
            if (begin < best.begin)
                best = {index, begin};
        }
        return best;
    }

    /// Returns when the line arrives.
    Time book(Gap gap, Time length) {
        Bookings& misses = booked_[gap.index];
        if (misses.size() == 2 * remembered)
            misses.erase(misses.begin(), misses.begin() + remembered);
        return misses.emplace(first_after(misses, gap.begin), gap.begin, gap.begin + length)->end;
    }

private:
    static constexpr std::size_t remembered = 32;

    struct Miss {
        Miss(Time from, Time until) : begin(from), end(until) {}

        Time begin, end;
    };
    using Bookings = std::vector<Miss>; ///< In order of time

    /// The first that ends after `time`. It is seldom far from the last.
    static Bookings::const_iterator first_after(const Bookings& misses, Time time) {
        auto miss = misses.end();
        while (miss != misses.begin() && miss[-1].end > time)
            --miss;
        return miss;
    }

    std::vector<Bookings> booked_; ///< For each register
};

} // namespace coffer::memory
