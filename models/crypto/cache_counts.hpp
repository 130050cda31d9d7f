#pragma once

#include "models/kit/statistic.hpp"

namespace coffer::crypto {

/// An access that comes back to a block is no further hit, or else a write that missed would count as half a one.
enum class Lookup : bool { first, repeated };

/// The statistics of a cache of metadata.
struct CacheCounts {
    /// `contents` begins a sentence: "Tree nodes".
    CacheCounts(const kit::Scope& scope, const std::string& cache, const std::string& contents)
        : hits(scope, cache + ".hits", "count", contents + " that were found there"),
          misses(scope, cache + ".misses", "count", contents + " that had to be fetched"),
          stall(scope, cache + ".stall_ns", "For which accesses waited for those, summed") {}

    void hit(Lookup lookup = Lookup::first) { hits += lookup == Lookup::first; }

    kit::Counter hits, misses;
    kit::TimeCounter stall;
};

} // namespace coffer::crypto
