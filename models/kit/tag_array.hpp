#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

namespace coffer::kit {

/// Which keys a set-associative cache holds, and in which of its slots. What the slots hold is the owner's to keep.
/// The victim is the slot least recently filled or touched, so an owner that never touches gets first in, first out.
class TagArray {
public:
    using Slot = std::size_t;

    /// Ways beyond the number of slots are left out, as are slots that do not fill a set.
    TagArray(std::size_t slots, std::size_t ways)
        : ways_(std::min(ways, slots)), sets_(slots / ways_), tags_(sets_ * ways_), used_(tags_.size()) {}

    std::size_t size() const { return tags_.size(); }

    std::optional<Slot> find(std::uint64_t key) const {
        const auto set = tags_.begin() + first_of(key), found = std::find(set, set + ways_, key + 1);
        return found == set + ways_ ? std::nullopt : std::optional<Slot>(found - tags_.begin());
    }

    /// Where `key` would go: an empty slot of its set, or else the oldest.
    Slot victim(std::uint64_t key) const {
        const auto set = used_.begin() + first_of(key);
        return std::min_element(set, set + ways_) - used_.begin();
    }

    std::optional<std::uint64_t> key_at(Slot slot) const {
        return tags_[slot] == 0 ? std::nullopt : std::optional(tags_[slot] - 1);
    }

    void touch(Slot slot) { used_[slot] = ++clock_; }
    void fill(Slot slot, std::uint64_t key) {
        tags_[slot] = key + 1;
        touch(slot);
    }
    void erase(Slot slot) { tags_[slot] = used_[slot] = 0; }
    void clear() {
        for (Slot slot = 0; slot < size(); ++slot)
            if (tags_[slot] != 0) // So that a copy of the process need not copy the pages that it never used.
                erase(slot);
    }

private:
    std::size_t first_of(std::uint64_t key) const { return key % sets_ * ways_; }

    std::size_t ways_, sets_;
    std::vector<std::uint64_t> tags_; ///< The key plus one, or zero if the slot is empty
    std::vector<std::uint64_t> used_;
    std::uint64_t clock_ = 0;
};

} // namespace coffer::kit
