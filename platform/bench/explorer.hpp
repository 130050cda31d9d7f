#pragma once

#include "platform/bench/bench.hpp"

namespace coffer::bench {

struct Exploration {
    std::uint64_t points = 0;
    std::map<std::string, std::uint64_t> outcomes; ///< How often `check` returned each text, the empty one aside
};

/// Runs `work` once. At each cut point, and after its end, a copy of the whole simulation loses power, boots and runs
/// `check`, while the original goes on untouched. Throws what the first failing `check` threw, with the point named.
/// Each point but the last is tried with a chance of one in so many, by the seed.
Exploration explore(Bench& bench, const std::function<void()>& work, const std::function<std::string()>& check,
                    std::uint64_t one_in);

} // namespace coffer::bench
