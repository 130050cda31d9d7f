#pragma once

#include "models/kit/statistic.hpp"
#include "models/memory/layout.hpp"

#include <deque>

namespace coffer::memory {

/// Counts the blocks that are read and written somewhere, in all and by what they hold.
class Traffic {
public:
    /// `contents` is how many kinds, from the first, can pass here.
    Traffic(const kit::Scope& scope, const std::string& prefix, const std::string& blocks, std::size_t contents) {
        constexpr std::array<std::array<const char*, 2>, 5> kinds{{{"data", "data"},
                                                                   {"counters", "counters"},
                                                                   {"macs", "MACs"},
                                                                   {"tree", "tree nodes"},
                                                                   {"dump", "queues saved at a cut"}}};
        const auto declare = [&](const std::string& name, const std::string& subject) {
            counters_.emplace_back(scope, name + "read_blocks", "count", subject + " read");
            counters_.emplace_back(scope, name + "write_blocks", "count", subject + " written");
        };
        declare(prefix, blocks);
        for (std::size_t kind = 0; kind < contents; ++kind)
            declare(prefix + kinds.at(kind)[0] + '.', blocks + " of " + kinds.at(kind)[1]);
    }

    void count(Content content, bool written, std::uint64_t blocks = 1) {
        counters_[written] += blocks;
        if (const std::size_t own = 2 * (static_cast<std::size_t>(content) + 1) + written; own < counters_.size())
            counters_[own] += blocks;
    }

private:
    std::deque<kit::Counter> counters_; ///< In pairs: all together, then each kind
};

} // namespace coffer::memory
