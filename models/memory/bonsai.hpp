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
    explicit Bonsai(const Means& means);

    kit::Number persisted_levels, levels_cut;

    kit::Task recover(const crypto::Mac& secret, kit::Cursor& at) override;
    kit::Task fetch(std::uint64_t page, Leaves leaves, Alarm& alarm, kit::Cursor& at) override;
    kit::Task cover(std::uint64_t page, Leaves leaves, Tuple& tuple, Alarm& alarm, kit::Cursor& at) override;

    StoredTree stored_tree(const crypto::Mac& secret) const { return walker_.stored(tree_, secret); }

protected:
    static constexpr Alarm stale = "its counters do not match the tree";
    static constexpr Alarm broken = "a tree node above it does not match its parent";

    /// Fetches a page's counters while it walks a path that should lead to them.
    kit::Task fetch_by(TreeWalker::Path& path, Leaves leaves, kit::Cursor& at);
    /// `leaf` is the place in the tree of the first of the leaves.
    kit::Task cover_in(const Tree& tree, std::uint64_t leaf, Leaves leaves, Tuple& tuple, Alarm& alarm,
                       kit::Cursor& at);

    const Tree tree_;
    TreeWalker walker_;

private:
    Tree plan() const;
    std::uint64_t leaf_for(std::uint64_t page, const PlacedBlock& counters) const;
    kit::Task rebuild(kit::Cursor& at);
};

} // namespace coffer::memory
