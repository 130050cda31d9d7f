#pragma once

#include "models/crypto/split_counters.hpp"
#include "models/kit/sparse_store.hpp"

namespace coffer::bench {

/// Catches a counter-mode pad that covers two plaintexts, under one key and across any number of boots.
/// It keeps the highest counter of each line with a digest, so a counter that goes back counts as a repeat too.
class PadLedger {
public:
    explicit PadLedger(std::uint64_t lines)
        : entries_({lines / lines_per_chunk + 1, lines_per_chunk * sizeof(Entry)}) {}

    /// False if the pad may have covered something else before.
    bool record(std::uint64_t line, crypto::Counter counter, std::uint32_t digest) {
        const Entry used{(counter.major << crypto::SplitCounters::minor_bits | counter.minor) & counter_mask,
                         digest >> (32 - digest_bits)};
        Entry highest{};
        entries_.read(line * sizeof highest, bytes_of(highest));
        if (used.counter <= highest.counter)
            return used.counter == highest.counter && used.digest == highest.digest;
        entries_.write(line * sizeof used, bytes_of(used));
        return true;
    }

    void warm(std::uint64_t line, kit::SparseStore::Warm what) const { entries_.warm(line * sizeof(Entry), what); }
    kit::SparseStore& saved_form() { return entries_; }

private:
    static constexpr unsigned lines_per_chunk = 16, counter_bits = 40, digest_bits = 24;
    static constexpr std::uint64_t counter_mask = (std::uint64_t{1} << counter_bits) - 1;

    struct Entry {
        std::uint64_t counter : counter_bits, digest : digest_bits;
    };

    kit::SparseStore entries_;
};

} // namespace coffer::bench
