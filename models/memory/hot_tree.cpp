#include "models/memory/hot_tree.hpp"

#include "models/memory/correction.hpp"

namespace coffer::memory {

using Reach = TreeWalker::Reach;

HotTree::HotTree(const Means& means)
    : Bonsai(means), levels(means.controller, "hot_tree.levels", 4, {1, 5},
                            "Its height; 7 in 8 of its leaves are pages", kit::Shapes::storage),
      threshold(means.controller, "hot_tree.threshold", 4, {1, 1'000'000}, "Recent writes that make a page hot"),
      hot_writes(means.controller, "hot_tree.writes", "count", "Writes that updated the hot tree"),
      promotions(means.controller, "hot_tree.promotions", "count", "Pages that moved to it"),
      hot_{.shape = {std::uint64_t{1} << (crypto::TreeShape::arity_bits * *levels), layout().hot_tree_base()},
           .roots = tree_.shape.nodes(tree_.top) * line_size},
      held_(means.controller.power(), {.directory = std::vector<Block>(leaves() / group),
                                       .written = std::vector<bool>(leaves()),
                                       .condemned = std::vector<bool>(leaves()),
                                       .candidates = {leaves(), Protection::ways},
                                       .writes = std::vector<std::uint64_t>(leaves())}) {
    if (*persisted_levels == 0) // A rebuild from the counters would not know which pages are condemned.
        throw kit::InputError("nvm.tree.persisted_levels: a hot tree needs the lowest level to persist; use 1 or more");
    // For each leaf a word of the directory, and a candidate's page and count of writes.
    means.controller.context().protection_bytes += hot_.pinned_bytes() + leaves() * 3 * sizeof(std::uint64_t);
}

std::optional<std::uint64_t> HotTree::leaf_of(std::uint64_t page) const {
    const auto found = held_->leaf_of.find(page);
    return found == held_->leaf_of.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::uint64_t> HotTree::stored_leaf_of(std::uint64_t page,
                                                     const std::function<Block(std::uint64_t)>& stored) const {
    for (std::uint64_t leaf = 0; leaf < leaves(); ++leaf)
        if (stored(directory_address(leaf))[leaf % group] == page + 1)
            return leaf;
    return std::nullopt;
}

kit::Task HotTree::recover(const crypto::Mac& secret, kit::Cursor& at) {
    co_await Bonsai::recover(secret, at);
    for (std::uint64_t first = 0; first < leaves(); first += group) {
        TreeWalker::Path path(hot_, first + directory_leaf);
        PlacedBlock directory{directory_address(first)};
        co_await walker_.walk(path, Reach::first_trusted, at);
        if (path.sound() && path.digest() == 0)
            break; // Leaves are given out in order, and taken back in the reverse of it.
        co_await means_.queue.read(directory.address, directory.block, at);
        if (proves_directory(path, directory, at)) {
            held_->directory[first / group] = directory.block;
        } else { // If it were put back later, it would name pages that have moved on.
            co_await walker_.walk(path, Reach::root, at);
            path.digest() = TreeWalker::condemned;
            co_await post_update(path, {}, at);
        }
    }
    for (std::uint64_t leaf = leaves(); leaf-- > 0;)
        if (entry(leaf) != 0)
            held_->leaf_of[entry(leaf) - 1] = leaf;
    for (std::uint64_t leaf = leaves(); leaf-- > 0;)
        if (entry(leaf) != 0)
            co_await reassign(leaf, std::nullopt, 0, at);
}

bool HotTree::proves_directory(TreeWalker::Path& path, PlacedBlock& directory, kit::Cursor& at) {
    const auto verifies = [&] { return walker_.proves(path, directory, at); };
    return verifies() ||
           (path.sound() && path.digest() != TreeWalker::condemned && correct_one_byte(directory.block, verifies));
}

void HotTree::erase() {
    Bonsai::erase();
    held_.reset();
}

/// The directory is read from memory, as a node may need repair before recovery has loaded it.
kit::Task HotTree::fetch_leaf(const Tree& tree, std::uint64_t leaf, PlacedBlock& block, kit::Cursor& at) {
    if (&tree == &tree_) {
        co_await Bonsai::fetch_leaf(tree, leaf, block, at);
        co_return;
    }
    PlacedBlock directory{directory_address(leaf)};
    co_await means_.queue.read(directory.address, directory.block, at);
    if (leaf % group == directory_leaf)
        block = directory;
    else if (const std::uint64_t page = directory.block[leaf % group] - 1; page < tree_.shape.nodes(0))
        co_await Bonsai::fetch_leaf(tree_, page, block, at);
}

kit::Task HotTree::fetch(std::uint64_t page, Leaves counters, Alarm& alarm, kit::Cursor& at) {
    if (const auto leaf = leaf_of(page)) {
        TreeWalker::Path path(hot_, *leaf);
        co_await fetch_by(path, counters, at);
        if (leaf_of(page)) { // Or else a write to another page has taken its leaf meanwhile.
            alarm = walker_.proves(path, counters.front(), at) ? alarm : stale;
            co_return;
        }
    }
    co_await Bonsai::fetch(page, counters, alarm, at);
}

kit::Task HotTree::cover(std::uint64_t page, Leaves counters, Tuple& tuple, Alarm& alarm, kit::Cursor& at) {
    if (!leaf_of(page) && has_turned_hot(page))
        co_await promote(page, at);
    const auto leaf = leaf_of(page);
    if (leaf && !held_->condemned[*leaf]) {
        TreeWalker::Path home(tree_, page);
        co_await walker_.walk(home, Reach::root, at);
        if (!home.whole()) {
            alarm = broken;
            co_return;
        }
        home.digest() = TreeWalker::condemned;
        co_await post_update(home, {}, at);
        held_->condemned[*leaf] = true;
    }
    if (leaf) {
        ++hot_writes;
        held_->written[*leaf] = true;
    }
    const Tree& tree = leaf ? hot_ : tree_;
    co_await cover_in(tree, leaf.value_or(page), counters, tuple, alarm, at);
}

bool HotTree::has_turned_hot(std::uint64_t page) {
    auto slot = held_->candidates.find(page);
    if (!slot)
        held_->writes[*(slot = held_->candidates.victim(page))] = 0;
    held_->candidates.fill(*slot, page);
    if (++held_->writes[*slot] < *threshold)
        return false;
    held_->candidates.erase(*slot);
    return true;
}

std::uint64_t HotTree::coolest_leaf() {
    for (;;) {
        const std::uint64_t leaf = std::exchange(held_->hand, (held_->hand + 1) % leaves());
        if (leaf % group != directory_leaf && !held_->written[leaf])
            return leaf;
        held_->written[leaf] = false;
    }
}

kit::Task HotTree::promote(std::uint64_t page, kit::Cursor& at) {
    TreeWalker::Path home(tree_, page);
    co_await walker_.walk(home, Reach::root, at);
    if (home.whole())
        co_await reassign(coolest_leaf(), page, home.digest(), at);
    promotions += leaf_of(page).has_value();
}

kit::Task HotTree::reassign(std::uint64_t leaf, std::optional<std::uint64_t> page, std::uint64_t digest,
                            kit::Cursor& at) {
    TreeWalker::Path path(hot_, leaf);
    co_await walker_.walk(path, Reach::root, at);
    if (!path.whole())
        co_return;
    const std::uint64_t previous = entry(leaf);
    if (previous != 0) {
        TreeWalker::Path home(tree_, previous - 1);
        co_await walker_.walk(home, Reach::root, at);
        if (!home.whole())
            co_return;
        held_->condemned[leaf] = false;
        if (home.digest() == TreeWalker::condemned) { // Or else it has not been written here.
            home.digest() = path.digest();
            co_await post_update(home, {}, at);
        }
    }

    PlacedBlock directory{directory_address(leaf), held_->directory[leaf / group]};
    directory.block[leaf % group] = page ? *page + 1 : 0;
    path.digest() = digest;
    path.digest(directory_leaf) = walker_.digest_of(directory);
    Tuple tuple;
    tuple.blocks.push_back(directory);
    co_await post_update(path, std::move(tuple), at);
    held_->directory[leaf / group] = directory.block;
    held_->leaf_of.erase(previous - 1);
    if (page)
        held_->leaf_of[*page] = leaf;
}

kit::Task HotTree::post_update(TreeWalker::Path& path, Tuple tuple, kit::Cursor& at) {
    co_await walker_.update(path, tuple, at);
    means_.queue.post(std::move(tuple));
}

} // namespace coffer::memory
