#pragma once

#include "models/memory/freshness.hpp"
#include "models/memory/tree_walker.hpp"

namespace coffer::memory {

/// One tree over all the counters, kept by the controller.
///
/// Triad-NVM persists only its lowest levels, and rebuilds the others at power-on. A static Bonsai Merkle forest cuts
/// off its top, keeps the roots that this leaves on the chip, and persists nothing.
class Bonsai : public Freshness {
public:
    /// Reads the modules through, as a rebuild does.
    struct Scanner {
        Time time_per_block;
        /// Calls `visit` for the blocks in a range that are not blank. The others are charged for, but not visited.
        std::function<void(std::uint64_t first, std::uint64_t end,
                           const std::function<void(const PlacedBlock&)>& visit)>
            scan;
    };

    Bonsai(const Means& means, Scanner scanner);

    kit::Number persisted_levels, levels_cut;

    kit::Task recover(const crypto::Mac& secret, kit::Cursor& at) override;
    kit::Task fetch(std::uint64_t page, Block& counters, Alarm& alarm, kit::Cursor& at) override;
    kit::Task cover(std::uint64_t page, Tuple& tuple, Alarm& alarm, kit::Cursor& at) override;

protected:
    static constexpr Alarm stale = "its counters do not match the tree";
    static constexpr Alarm broken = "a tree node above it does not match its parent";

    /// Fetches a page's counters while it walks a path that should lead to them.
    kit::Task fetch_by(TreeWalker::Path& path, PlacedBlock& counters, kit::Cursor& at);
    kit::Task cover_by(TreeWalker::Path& path, Tuple& tuple, Alarm& alarm, kit::Cursor& at);

    const Tree tree_;
    TreeWalker walker_;

private:
    Tree plan() const;
    bool is_blank() const;
    kit::Task rebuild(kit::Cursor& at);

    Scanner scanner_;
};

} // namespace coffer::memory
