#include "models/memory/bonsai.hpp"

#include "models/kit/parallel.hpp"

namespace coffer::memory {

using crypto::TreeShape;

Bonsai::Bonsai(const Means& means)
    : Freshness(means),
      persisted_levels(means.controller, "tree.persisted_levels",
                       means.protection.persistent ? TreeShape::most_levels : 0, {0, TreeShape::most_levels},
                       "The lowest levels, which go to memory with each write", means.protection.shapes()),
      levels_cut(means.controller, "tree.levels_cut", 0, {0, 3}, "From the top; the roots below them are on the chip",
                 means.protection.shapes()),
      tree_(plan()), walker_(means.controller.power(), means.protection, means.hash_units, tree_.top,
                             {.cache = means.node_cache,
                              .roots = means.queue.roots(),
                              .fetch = std::bind_front(&WriteQueue::read, &means.queue),
                              .write_back = [&queue = means.queue](const PlacedBlock& node, Time time) {
                                  queue.post({.blocks = {node}, .ready = time});
                              }}) {
    if (means.protection.files && *levels_cut > 0)
        throw kit::InputError("{}: FsEncr's export carries one root; use 0",
                              means.controller.qualified("tree.levels_cut"));
    means.controller.context().protection_bytes += tree_.pinned_bytes();
}

Tree Bonsai::plan() const {
    const TreeShape shape = layout().tree();
    const unsigned top = shape.height() - std::min<unsigned>(*levels_cut, shape.height() - 1);
    return {.shape = shape,
            .top = top,
            .persisted = std::min<unsigned>(*persisted_levels, top - 1),
            .is_private = !means_.protection.persistent && *persisted_levels == 0};
}

kit::Task Bonsai::recover(const crypto::Mac& secret, kit::Cursor& at) {
    walker_.set_secret(secret);
    return tree_.persisted + 1 < tree_.top && means_.queue.has_roots() ? rebuild(at) : kit::Task();
}

/// It trusts nothing and changes no root: a subtree that was tampered with gets nodes that fail when they are used.
kit::Task Bonsai::rebuild(kit::Cursor& at) {
    const TreeShape& shape = tree_.shape;
    const unsigned lowest = tree_.persisted;
    std::map<std::uint64_t, Block> nodes;
    const auto add_child = [this](auto& parents, std::uint64_t index, const PlacedBlock& child) {
        parents[index / TreeShape::arity][index % TreeShape::arity] = walker_.digest_of(child);
    };
    const std::uint64_t first = lowest == 0 ? layout().counters_base() : shape.address(lowest, 0);
    const std::uint64_t end = lowest == 0 ? shape.address(1, 0) : shape.address(lowest, shape.nodes(lowest));
    means_.scanner.scan(first, end, [&](const PlacedBlock& found) {
        add_child(nodes, lowest == 0 ? layout().leaf_at(found.address) : (found.address - first) / line_size, found);
    });

    Time duration = shape.nodes(lowest) * means_.scanner.time_per_block / layout().modules();
    for (unsigned level = lowest; level < tree_.top; ++level)
        duration += shape.nodes(level) * means_.hash_units.latency();
    at.advance_to(at.now() + duration);

    std::uint64_t posted = 0;
    for (unsigned level = lowest + 1; level < tree_.top; ++level) {
        const std::map<std::uint64_t, Block> on_level = std::exchange(nodes, {});
        for (const auto& [index, node] : on_level) {
            if (++posted % *means_.queue.entries == 0)
                co_await means_.queue.drained(at);
            const PlacedBlock rebuilt{shape.address(level, index), node};
            means_.queue.post({.blocks = {rebuilt}, .ready = at.now()});
            add_child(nodes, index, rebuilt);
        }
    }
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
    if (!walker_.proves(path, leaves, at))
        alarm = stale;
}

kit::Task Bonsai::cover_in(const Tree& tree, std::uint64_t leaf, Leaves leaves, Tuple& tuple, Alarm& alarm,
                           kit::Cursor& at) {
    TreeWalker::Path path(tree, leaf);
    co_await walker_.walk(path, TreeWalker::Reach::root, at);
    if (!path.whole()) {
        alarm = broken;
        co_return;
    }
    for (unsigned sibling = 0; sibling < leaves.size(); ++sibling)
        path.digest_after(sibling) = walker_.digest_of(leaves[sibling]);
    co_await walker_.update(path, tuple, at, leaves.size());
}

kit::Task Bonsai::cover(std::uint64_t page, Leaves leaves, Tuple& tuple, Alarm& alarm, kit::Cursor& at) {
    return cover_in(tree_, leaf_for(page, leaves.front()), leaves, tuple, alarm, at);
}

} // namespace coffer::memory
