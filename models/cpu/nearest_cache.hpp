#pragma once

#include "models/cpu/environment.hpp"

namespace coffer::cpu {

/// What a core has to do with its caches apart from transactions.
class NearestCache {
public:
    virtual ~NearestCache() = default;

    /// Accesses to lent lines, which the caches do not see.
    virtual void count_hits(std::uint64_t hits) = 0;

    struct Loan {
        DirectRange line;
        Time latency;
    };
    /// Does all that a load or a store would do to a line that is on the chip, short of moving the bytes, and lends
    /// it. It refuses, and changes nothing, if the access needs more than that.
    virtual std::optional<Loan> borrow(unsigned core, std::uint64_t address, bool writing) = 0;
};

} // namespace coffer::cpu
