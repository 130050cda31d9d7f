#pragma once

#include "models/memory/freshness.hpp"
#include "models/memory/tree_walker.hpp"

#include <map>

namespace coffer::memory {

/// One tree over all the counters, kept by the controller.
///
/// Triad-NVM persists only its lowest levels, and rebuilds the others at power-on. A static Bonsai Merkle forest cuts
/// off its top, keeps the roots that this leaves on the chip, and persists nothing. A tree that is rebuilt
/// has a parity on the chip, by which a damaged block is kept from spoiling the nodes above it.
class Bonsai : public Freshness {
public:
    explicit Bonsai(const Means& means);

    kit::Number persisted_levels, levels_cut;

    kit::Task recover(const crypto::Mac& secret, kit::Cursor& at) override;
    kit::Task fetch(std::uint64_t page, Leaves leaves, Alarm& alarm, kit::Cursor& at) override;
    kit::Task cover(std::uint64_t page, Leaves leaves, Tuple& tuple, Alarm& alarm, kit::Cursor& at) override;
    void replace_anchor(const Block& root) override;
    kit::Task prepare_export(kit::Cursor& at) override;
    void erase() override { walker_.forget(); }

    StoredTree stored_tree(const crypto::Mac& secret) const { return walker_.stored(tree_, secret); }

protected:
    static constexpr Alarm stale = "its counters do not match the tree";
    static constexpr Alarm broken = "a tree node above it does not match its parent";

    /// Fetches a page's counters while it walks a path that should lead to them.
    kit::Task fetch_by(TreeWalker::Path& path, Leaves leaves, kit::Cursor& at);
    /// `leaf` is the place in the tree of the first of the leaves.
    kit::Task cover_in(const Tree& tree, std::uint64_t leaf, Leaves leaves, Tuple& tuple, Alarm& alarm,
                       kit::Cursor& at);
    /// For the repair of a node.
    virtual kit::Task fetch_leaf(const Tree& tree, std::uint64_t leaf, PlacedBlock& block, kit::Cursor& at);

    const Tree tree_;
    TreeWalker walker_;

private:
    /// The nodes of a level that are not blank, by their indices.
    using Level = std::map<std::uint64_t, Block>;

    Tree plan() const;
    std::uint64_t leaf_for(std::uint64_t page, const PlacedBlock& counters) const;
    bool catch_up(TreeWalker::Path& path, Leaves leaves, kit::Cursor& at);

    kit::Task rebuild(kit::Cursor& at);
    /// The lowest level that does not persist, from the blocks that memory has below it.
    Level scan_persisted() const;
    /// That level and each above it, up to the roots.
    std::vector<Level> hash_up(Level lowest) const;
    static DigestParity parity_of(const Level& parents);
    /// Whether the chip has the same as `roots`, in the word at a place among all their words.
    bool matches_root(const Level& roots, std::uint64_t word) const;
    bool matches_roots(const Level& roots) const;
    /// Corrects, by the parity, the digests under each word of a root that does not match.
    kit::Task correct(std::vector<Level>& levels, kit::Cursor& at);
};

} // namespace coffer::memory
