#pragma once

#include "models/cpu/memory_port.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace coffer::cpu {

/// A fully associative translation lookaside buffer for pages of any size, which evicts its oldest entry.
///
/// A hit changes nothing, so threaded code can skip the search and use a *shortcut*: a copy of what an entry says about
/// one 4 KiB page of the current address space, which never outlives the entry. A page that is not translated
/// may have a shortcut too, with rights of its own and no entry.
class Tlb {
public:
    /// A bit for each way in which a page may be used.
    using Rights = std::uint16_t;

    struct Entry {
        std::uint64_t first, size; ///< Virtual
        std::uint64_t offset;      ///< From a virtual address to the physical one
        Rights rights;
        bool global;
        std::uint16_t asid;
        std::uint64_t opened; ///< A bit for each group of slots in which it may have a shortcut

        bool holds(std::uint64_t address) const { return address - first < size; }
    };

    struct Shortcut {
        std::uint64_t page = 0, offset = 0;
        Rights rights = 0;
    };

    /// A shortcut's slot is its page number with the address bits from this one on folded in. A program's segments
    /// begin at round addresses, and that keeps their first pages apart.
    static constexpr unsigned folded_from = 26;
    static constexpr std::size_t shortcut_count = 256;

    explicit Tlb(unsigned capacity) : room_(4 * std::size_t{capacity}), capacity_(capacity) {}

    const std::array<Shortcut, shortcut_count>& shortcuts() const { return shortcuts_; }

    /// Null unless there is one, with any of the rights `wanted`.
    const Shortcut* shortcut(std::uint64_t address, Rights wanted) const {
        const Shortcut& found = shortcuts_[slot_of(address)];
        return found.page == page_of(address) && (found.rights & wanted) != 0 ? &found : nullptr;
    }

    /// `entry` is the one that translates the address, if any does.
    void open_shortcut(std::uint64_t address, std::uint64_t offset, Rights rights, Entry* entry) {
        shortcuts_[slot_of(address)] = {page_of(address), offset, rights};
        if (entry != nullptr)
            entry->opened |= std::uint64_t{1} << slot_of(address) / slots_in_group;
    }
    void close_shortcuts() { shortcuts_.fill({}); }

    /// Null unless there is one, with any of the rights `wanted`. An entry that refuses is dropped, for a walk to
    /// replace.
    Entry* search(std::uint64_t address, Rights wanted);
    /// For a page of the current address space, unless it is global. The caller fills in the rest of the entry.
    Entry& insert(std::uint64_t first, std::uint64_t size);

    void switch_to(std::uint16_t asid);

    /// SFENCE.VMA. Nothing stands for all, and naming an address space spares the global entries.
    void forget(std::optional<std::uint64_t> address, std::optional<std::uint16_t> asid);

private:
    static std::size_t slot_of(std::uint64_t address) {
        return (page_of(address) ^ address >> folded_from) % shortcut_count;
    }

    static constexpr std::size_t slots_in_group = shortcut_count / 64;

    std::span<Entry> entries() { return std::span(room_).subspan(first_, count_); }
    /// How many entries of this size may hold the address.
    std::uint16_t& tally(std::uint64_t address, std::uint64_t size) {
        return tallies_[(address & ~(size - 1)) * 0x9e3779b97f4a7c15 >> (64 - tally_bits)];
    }
    bool may_hold(std::uint64_t address);
    /// For an entry that is being taken out.
    void retire(const Entry& entry);

    std::array<Shortcut, shortcut_count> shortcuts_;
    /// The entries, the oldest first, are a window that slides along this.
    std::vector<Entry> room_;
    std::size_t first_ = 0, count_ = 0;
    static constexpr unsigned tally_bits = 11;
    std::array<std::uint16_t, 1 << tally_bits> tallies_{}; ///< They spare most misses a search
    unsigned capacity_;
    std::uint16_t asid_ = 0;
};

} // namespace coffer::cpu
