#pragma once

#include "models/kit/calendar.hpp"
#include "models/kit/power.hpp"
#include "models/kit/statistic.hpp"

namespace coffer::memory {

/// The time that some AES or hash units take. Each does one operation at a time.
class TimedUnits {
public:
    TimedUnits(kit::Power& power, std::size_t count, Time latency, kit::Counter& operations)
        : latency_(latency), operations_(operations), units_(power, std::vector<kit::Calendar>(count)) {}

    Time latency() const { return latency_; }

    /// Returns when the work ends. Units beyond those that exist wrap round, so that one can do the work of all.
    Time book(std::size_t unit, Time earliest, std::int64_t operations = 1) {
        operations_ += operations;
        return (*units_)[unit % units_->size()].book(earliest, operations * latency_);
    }

private:
    Time latency_;
    kit::Counter& operations_;
    kit::Powered<std::vector<kit::Calendar>> units_;
};

} // namespace coffer::memory
