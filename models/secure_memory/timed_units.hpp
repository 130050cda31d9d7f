#pragma once

#include "models/kit/parameter.hpp"
#include "models/kit/power.hpp"
#include "models/kit/reservation_table.hpp"
#include "models/kit/statistic.hpp"

namespace coffer::memory {

/// The time that some AES or hash units take. Each does one operation at a time.
class TimedUnits {
public:
    TimedUnits(kit::Power& power, std::size_t count, const kit::Delay& latency, kit::Counter& operations,
               kit::TimeCounter& busy)
        : latency_(latency), operations_(operations), units_(power, std::vector(count, kit::ReservationTable(busy))) {}

    Time latency() const { return *latency_; }

    /// Returns when the work ends. Units beyond those that exist wrap round, so that one can do the work of all.
    Time book(std::size_t unit, Time earliest, std::int64_t operations = 1) {
        operations_ += operations;
        const std::size_t count = units_->size();
        return (*units_)[unit < count ? unit : unit % count].book(earliest, *latency_, operations);
    }

private:
    const kit::Delay& latency_;
    kit::Counter& operations_;
    kit::Powered<std::vector<kit::ReservationTable>> units_;
};

/// The time that an encryption engine takes over some 64-byte blocks. Each call returns when the work ends.
struct CryptoUnits {
    TimedUnits aes, hashes;

    /// The pads can be made while the ciphertext is on its way.
    Time open(Time counter_ready, Time ciphertext_ready, std::int64_t blocks) {
        return std::max(aes.book(0, counter_ready, blocks), hashes.book(0, ciphertext_ready, blocks));
    }

    /// Each block is hashed as soon as it is encrypted.
    Time seal(Time start, std::int64_t blocks) {
        const Time overlap = (blocks - 1) * std::min(aes.latency(), hashes.latency());
        return hashes.book(0, aes.book(0, start, blocks) - overlap, blocks);
    }
};

} // namespace coffer::memory
