#include "models/memory/bonsai.hpp"

#include "models/kit/parallel.hpp"
#include "models/memory/osiris.hpp"

namespace coffer::memory {

using crypto::TreeShape;

Bonsai::Bonsai(const Means& means)
    : Freshness(means),
      persisted_levels(means.controller, "tree.persisted_levels",
                       means.protection.persistent ? TreeShape::most_levels : 0, {0, TreeShape::most_levels},
                       "The lowest levels, which go to memory with each write", means.protection.shapes()),
      levels_cut(means.controller, "tree.levels_cut", 0, {0, 3}, "From the top; the roots below them are on the chip",
                 means.protection.shapes()),
      tree_(plan()),
      walker_(means.controller.power(), means.protection, means.hash_units, tree_.top,
              {.cache = means.node_cache,
               .roots = means.queue.roots(),
               .fetch = std::bind_front(&WriteQueue::read, &means.queue),
               .write_back = [&queue = means.queue](const PlacedBlock& node,
                                                    Time time) { queue.post({.blocks = {node}, .ready = time}); },
               .fetch_leaf = std::bind_front(&Bonsai::fetch_leaf, this)}) {
    if (means.protection.files && *levels_cut > 0)
        throw kit::InputError("{}: FsEncr's export carries one root; use 0",
                              means.controller.qualified("tree.levels_cut"));
    means.controller.context().protection_bytes += tree_.pinned_bytes() + (tree_.is_rebuilt ? DigestParity::size : 0);
}

Tree Bonsai::plan() const {
    const TreeShape shape = layout().tree();
    const unsigned top = shape.height() - std::min<unsigned>(*levels_cut, shape.height() - 1);
    const unsigned persisted = std::min<unsigned>(*persisted_levels, top - 1);
    return {.shape = shape,
            .top = top,
            .persisted = persisted,
            .is_private = !means_.protection.persistent && *persisted_levels == 0,
            .is_rebuilt = means_.protection.persistent && persisted + 1 < top};
}

kit::Task Bonsai::recover(const crypto::Mac& secret, kit::Cursor& at) {
    walker_.set_secret(secret);
    return tree_.is_rebuilt && means_.queue.has_roots() ? rebuild(at) : kit::Task();
}

Bonsai::Level Bonsai::scan_persisted() const {
    const TreeShape& shape = tree_.shape;
    const unsigned level = tree_.persisted;
    const std::uint64_t first = level == 0 ? layout().counters_base() : shape.address(level, 0);
    const std::uint64_t end = level == 0 ? shape.address(1, 0) : shape.address(level, shape.nodes(level));
    Level parents;
    means_.scanner.scan(first, end, [&](const PlacedBlock& found) {
        const std::uint64_t index = level == 0 ? layout().leaf_at(found.address) : (found.address - first) / line_size;
        if (index < shape.nodes(level))
            parents[index / TreeShape::arity][index % TreeShape::arity] = walker_.digest_of(found);
    });
    return parents;
}

std::vector<Bonsai::Level> Bonsai::hash_up(Level lowest) const {
    std::vector<Level> levels;
    levels.push_back(std::move(lowest));
    for (unsigned level = tree_.persisted + 1; level < tree_.top; ++level) {
        Level parents;
        for (const auto& [index, node] : levels.back())
            parents[index / TreeShape::arity][index % TreeShape::arity] =
                walker_.digest_of({tree_.shape.address(level, index), node});
        levels.push_back(std::move(parents));
    }
    return levels;
}

DigestParity Bonsai::parity_of(const Level& parents) {
    DigestParity parity;
    for (const auto& [index, node] : parents)
        for (unsigned word = 0; word < TreeShape::arity; ++word)
            parity.add({index * TreeShape::arity + word, node[word]});
    return parity;
}

bool Bonsai::matches_root(const Level& roots, std::uint64_t word) const {
    std::uint64_t on_chip = 0;
    means_.queue.roots().read(tree_.roots + word * sizeof on_chip, bytes_of(on_chip));
    const auto root = roots.find(word / TreeShape::arity);
    return on_chip == (root == roots.end() ? 0 : root->second[word % TreeShape::arity]);
}

bool Bonsai::matches_roots(const Level& roots) const {
    for (std::uint64_t word = 0; word < tree_.shape.nodes(tree_.top - 1); ++word)
        if (!matches_root(roots, word))
            return false;
    return true;
}

/// A chip that has just imported its root has no parity, but the one that exported it has left its own.
kit::Task Bonsai::correct(std::vector<Level>& levels, kit::Cursor& at) {
    DigestParity parity = means_.queue.parity();
    if (parity == DigestParity{} && means_.protection.files) {
        PageOfLines exported;
        for (std::size_t line = 0; line < exported.size(); ++line)
            co_await means_.queue.read(layout().hot_tree_base() + line * line_size, exported[line], at);
        parity = std::bit_cast<DigestParity>(exported);
    }
    Level lowest = std::move(levels.front());
    for (const auto [index, difference] : parity.corrections(parity_of(lowest), tree_.shape.nodes(tree_.persisted))) {
        if (matches_root(levels.back(), TreeShape::ancestor(index, tree_.top - 1 - tree_.persisted)))
            continue;
        lowest[index / TreeShape::arity][index % TreeShape::arity] += difference;
        at.advance_to(means_.hash_units.book(0, at.now(), std::ssize(levels)));
    }
    levels = hash_up(std::move(lowest));
}

/// It trusts nothing and changes no root. A block that was damaged keeps the digest that it had, and so fails when it
/// is used. If the parity cannot tell that digest, so does all that lies under the same word of the root.
kit::Task Bonsai::rebuild(kit::Cursor& at) {
    const TreeShape& shape = tree_.shape;
    const unsigned lowest = tree_.persisted;
    Time duration = shape.nodes(lowest) * means_.scanner.time_per_block / layout().modules();
    for (unsigned level = lowest; level < tree_.top; ++level)
        duration += shape.nodes(level) * means_.hash_units.latency();
    at.advance_to(at.now() + duration);

    std::vector<Level> levels = hash_up(scan_persisted());
    if (!matches_roots(levels.back()))
        co_await correct(levels, at);
    if (matches_roots(levels.back()))
        means_.controller.power().carry([&] { means_.queue.replace_parity(parity_of(levels.front())); });

    std::uint64_t posted = 0;
    for (unsigned level = lowest + 1; level < tree_.top; ++level) {
        for (const auto& [index, node] : levels[level - lowest - 1]) {
            if (++posted % *means_.queue.entries == 0)
                co_await means_.queue.drained(at);
            const PlacedBlock rebuilt{shape.address(level, index), node};
            means_.queue.post({.blocks = {rebuilt}, .ready = at.now()});
        }
    }
}

void Bonsai::replace_anchor(const Block& root) {
    Freshness::replace_anchor(root);
    means_.queue.replace_parity({});
}

/// It goes where a hot tree would lie, which FsEncr never has.
kit::Task Bonsai::prepare_export(kit::Cursor& at) {
    const auto lines = std::bit_cast<PageOfLines>(means_.queue.parity());
    Tuple tuple{.ready = at.now()};
    for (std::size_t line = 0; line < lines.size(); ++line)
        tuple.blocks.push_back({layout().hot_tree_base() + line * line_size, lines[line]});
    means_.queue.post(std::move(tuple));
    return means_.queue.drained(at);
}

std::uint64_t Bonsai::leaf_for(std::uint64_t page, const PlacedBlock& counters) const {
    return layout().leaf_of(page) + (counters.address != layout().counters_of(page));
}

kit::Task Bonsai::fetch_by(TreeWalker::Path& path, Leaves leaves, kit::Cursor& at) {
    const auto read = [&](std::size_t index, kit::Cursor& beside) {
        return means_.queue.read(leaves[index].address, leaves[index].block, beside);
    };
    const kit::Branch reading(at, [&](kit::Cursor& beside) { return kit::together(leaves.size(), beside, read); });
    co_await walker_.walk(path, TreeWalker::Reach::first_trusted, at);
    co_await reading.join(at);
}

kit::Task Bonsai::fetch(std::uint64_t page, Leaves leaves, Alarm& alarm, kit::Cursor& at) {
    TreeWalker::Path path(tree_, leaf_for(page, leaves.front()));
    co_await fetch_by(path, leaves, at);
    if (!walker_.proves(path, leaves, at) && !catch_up(path, leaves, at))
        alarm = stale;
}

/// A line that was damaged kept Osiris from finding its counter. The tree has the page's digest, which tells it.
bool Bonsai::catch_up(TreeWalker::Path& path, Leaves leaves, kit::Cursor& at) {
    if (means_.protection.stop_loss() == 1 || !path.sound())
        return false;
    std::int64_t hashes = 0;
    bool is_found = true;
    for (unsigned sibling = 0; sibling < leaves.size() && is_found; ++sibling) {
        const auto verifies = [&] {
            ++hashes;
            return walker_.digest_of(leaves[sibling]) == path.digest_after(sibling);
        };
        is_found = verifies() || Osiris::advance_one_minor(leaves[sibling].block, means_.protection, verifies);
    }
    at.advance_to(means_.hash_units.book(0, at.now(), hashes));
    if (is_found)
        means_.queue.post({.blocks = {leaves.begin(), leaves.end()}, .ready = at.now()});
    return is_found;
}

kit::Task Bonsai::fetch_leaf(const Tree&, std::uint64_t leaf, PlacedBlock& block, kit::Cursor& at) {
    block.address = layout().address_of_leaf(leaf);
    const Block* cached = means_.cached_counters(block.address);
    if (cached == nullptr)
        return means_.queue.read(block.address, block.block, at);
    block.block = *cached;
    return {};
}

kit::Task Bonsai::cover_in(const Tree& tree, std::uint64_t leaf, Leaves leaves, Tuple& tuple, Alarm& alarm,
                           kit::Cursor& at) {
    TreeWalker::Path path(tree, leaf);
    co_await walker_.walk(path, TreeWalker::Reach::root, at);
    if (!path.whole()) {
        alarm = broken;
        co_return;
    }
    for (unsigned sibling = 0; sibling < leaves.size(); ++sibling) {
        const std::uint64_t digest = walker_.digest_of(leaves[sibling]);
        if (tree.is_rebuilt && tree.persisted == 0)
            tuple.parity[sibling] = {leaf + sibling, digest - path.digest_after(sibling)};
        path.digest_after(sibling) = digest;
    }
    co_await walker_.update(path, tuple, at, leaves.size());
}

kit::Task Bonsai::cover(std::uint64_t page, Leaves leaves, Tuple& tuple, Alarm& alarm, kit::Cursor& at) {
    return cover_in(tree_, leaf_for(page, leaves.front()), leaves, tuple, alarm, at);
}

} // namespace coffer::memory
