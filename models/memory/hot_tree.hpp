#pragma once

#include "models/kit/tag_array.hpp"
#include "models/memory/bonsai.hpp"

namespace coffer::memory {

/// ProMT: a page that is written often moves from the tree over all of memory to a small one, whose updates are short.
///
/// Of each eight leaves of the hot tree, seven are pages, and the last is the directory block that says which. Before a
/// hot page is written its place in the main tree is condemned, so its old counters prove nothing whatever becomes of
/// that directory. Each step of a move is one tuple, and leaves the page provable. At power-on all pages move back.
class HotTree : public Bonsai {
public:
    explicit HotTree(const Means& means);

    kit::Number levels, threshold;
    kit::Counter hot_writes, promotions;

    kit::Task recover(const crypto::Mac& secret, kit::Cursor& at) override;
    kit::Task fetch(std::uint64_t page, Leaves counters, Alarm& alarm, kit::Cursor& at) override;
    kit::Task cover(std::uint64_t page, Leaves counters, Tuple& tuple, Alarm& alarm, kit::Cursor& at) override;
    void erase() override;

    StoredTree stored_hot_tree(const crypto::Mac& secret) const { return walker_.stored(hot_, secret); }
    /// The leaf that the directory gives a page, unchecked. `stored` reads a block of the media.
    std::optional<std::uint64_t> stored_leaf_of(std::uint64_t page,
                                                const std::function<Block(std::uint64_t)>& stored) const;

private:
    static constexpr std::uint64_t group = crypto::TreeShape::arity, directory_leaf = group - 1;

    struct Contents {
        std::vector<Block> directory; ///< For each leaf its page plus one, or zero
        boost::unordered_flat_map<std::uint64_t, std::uint64_t> leaf_of;
        std::vector<bool> written;   ///< Since the hand last passed
        std::vector<bool> condemned; ///< Whether the page's place in the main tree is known to be
        std::uint64_t hand = 0;
        kit::TagArray candidates;
        std::vector<std::uint64_t> writes; ///< Of each candidate
    };

    std::uint64_t leaves() const { return hot_.shape.nodes(0); }
    std::uint64_t& entry(std::uint64_t leaf) { return held_->directory[leaf / group][leaf % group]; }
    std::uint64_t directory_address(std::uint64_t leaf) const { return hot_.shape.end() + leaf / group * line_size; }
    std::optional<std::uint64_t> leaf_of(std::uint64_t page) const;

    kit::Task fetch_leaf(const Tree& tree, std::uint64_t leaf, PlacedBlock& block, kit::Cursor& at) override;
    /// Whether a block of the directory has the digest that its path holds, if need be once a byte is corrected.
    bool proves_directory(TreeWalker::Path& path, PlacedBlock& directory, kit::Cursor& at);

    bool has_turned_hot(std::uint64_t page);
    std::uint64_t coolest_leaf();
    kit::Task promote(std::uint64_t page, kit::Cursor& at);
    /// Gives a leaf to another page or to none. The page that had it goes back to the main tree first.
    kit::Task reassign(std::uint64_t leaf, std::optional<std::uint64_t> page, std::uint64_t digest, kit::Cursor& at);
    kit::Task post_update(TreeWalker::Path& path, Tuple tuple, kit::Cursor& at);

    const Tree hot_;
    kit::HeldUp<Contents> held_;
};

} // namespace coffer::memory
