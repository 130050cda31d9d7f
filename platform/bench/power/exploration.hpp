#pragma once

#include "platform/bench/power/cut_address.hpp"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace coffer::bench {

/// What came of some cuts. A copy of the simulation sends its original one, for its own cut and any second ones.
struct Exploration {
    using Counts = std::map<std::string, std::uint64_t>;

    std::uint64_t points = 0; ///< Second cuts included
    std::uint64_t second_cuts = 0;
    Counts kinds;    ///< Of the changes that the points were at
    Counts outcomes; ///< How often `check` returned each text, the empty one aside

    enum class Verdict { passed, failed, mistaken, crashed };
    Verdict verdict = Verdict::passed;
    // Of the first cut that did not pass. The lists have an entry for it, and one for a second cut.
    std::string reason;
    std::string losses; ///< Lines that say which writes the cut lost
    std::vector<CutPoint> numbers;
    std::vector<std::string> instants, cores;

    bool has_passed() const { return verdict == Verdict::passed; }
    void fail(Verdict how, std::string why);
    /// Its own verdict must be a pass.
    void add(const Exploration& later);
    /// The reason, the instant of each cut, and where the cores stood.
    std::string describe_failure() const;

    std::string pack() const;
    static Exploration unpack(const std::string& packed);
};

} // namespace coffer::bench
