#include "models/cpu/tlb.hpp"

#include <algorithm>
#include <bit>

namespace coffer::cpu {

inline bool Tlb::may_hold(std::uint64_t address) {
    constexpr std::uint64_t in_table = 512;
    return (tally(address, page_size) | tally(address, page_size * in_table) |
            tally(address, page_size * in_table * in_table)) != 0;
}

Tlb::Entry* Tlb::search(std::uint64_t address, Rights wanted) {
    if (!may_hold(address))
        return nullptr;
    const std::span all = entries();
    const auto entry = std::ranges::find_if(
        all, [&](const Entry& other) { return other.holds(address) && (other.global || other.asid == asid_); });
    if (entry == all.end())
        return nullptr;
    if ((entry->rights & wanted) != 0)
        return &*entry;
    retire(*entry);
    std::copy(entry + 1, all.end(), entry);
    --count_;
    return nullptr;
}

Tlb::Entry& Tlb::insert(std::uint64_t first, std::uint64_t size) {
    if (count_ == capacity_) {
        retire(room_[first_++]);
        --count_;
    }
    if (first_ + count_ == room_.size()) {
        std::ranges::copy(entries(), room_.begin());
        first_ = 0;
    }
    ++tally(first, size);
    Entry& entry = room_[first_ + count_++]; // A copy of a whole entry would stall the host on the stores that made it.
    entry.first = first;
    entry.size = size;
    entry.asid = asid_;
    entry.opened = 0;
    return entry;
}

void Tlb::switch_to(std::uint16_t asid) {
    if (asid != asid_)
        close_shortcuts();
    asid_ = asid;
}

void Tlb::forget(std::optional<std::uint64_t> address, std::optional<std::uint16_t> asid) {
    if (address && !may_hold(*address))
        return;
    const std::span all = entries();
    const auto end = std::remove_if(all.begin(), all.end(), [&](const Entry& entry) {
        const bool named = (!address || entry.holds(*address)) && (!asid || (!entry.global && entry.asid == *asid));
        if (named)
            retire(entry);
        return named;
    });
    count_ = end - all.begin();
}

void Tlb::retire(const Entry& entry) {
    --tally(entry.first, entry.size);
    for (std::uint64_t groups = entry.opened; groups != 0; groups &= groups - 1)
        for (Shortcut& candidate :
             std::span(shortcuts_).subspan(std::countr_zero(groups) * slots_in_group, slots_in_group))
            if (entry.holds(candidate.page * page_size))
                candidate = {};
}

} // namespace coffer::cpu
