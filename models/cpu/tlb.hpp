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

    explicit Tlb(unsigned capacity) : capacity_(capacity) {}

    const std::array<Shortcut, shortcut_count>& shortcuts() const { return shortcuts_; }

    /// Null unless there is one, with any of the rights `wanted`.
    const Shortcut* shortcut(std::uint64_t address, Rights wanted) const {
        const Shortcut& found = shortcuts_[slot_of(address)];
        return found.page == page_of(address) && (found.rights & wanted) != 0 ? &found : nullptr;
    }

    void open_shortcut(std::uint64_t address, std::uint64_t offset, Rights rights) {
        shortcuts_[slot_of(address)] = {page_of(address), offset, rights};
    }
    void close_shortcuts() { shortcuts_.fill({}); }

    /// Null unless there is one, with any of the rights `wanted`. An entry that refuses is dropped, for a walk to
    /// replace.
    const Entry* search(std::uint64_t address, Rights wanted);
    void insert(const Entry& entry);

    std::uint16_t asid() const { return asid_; }
    void switch_to(std::uint16_t asid);

    /// SFENCE.VMA. Nothing stands for all, and naming an address space spares the global entries.
    void forget(std::optional<std::uint64_t> address, std::optional<std::uint16_t> asid);

private:
    static std::size_t slot_of(std::uint64_t address) {
        return (page_of(address) ^ address >> folded_from) % shortcut_count;
    }

    void close_shortcuts(const Entry& entry);

    std::array<Shortcut, shortcut_count> shortcuts_;
    std::vector<Entry> entries_; ///< The oldest first
    unsigned capacity_;
    std::uint16_t asid_ = 0;
};

} // namespace coffer::cpu
