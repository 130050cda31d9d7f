#include "models/cpu/tlb.hpp"

#include <algorithm>

namespace coffer::cpu {

const Tlb::Entry* Tlb::search(std::uint64_t address, Rights wanted) {
    const auto entry = std::ranges::find_if(
        entries_, [&](const Entry& other) { return other.holds(address) && (other.global || other.asid == asid_); });
    if (entry == entries_.end())
        return nullptr;
    if ((entry->rights & wanted) != 0)
        return &*entry;
    close_shortcuts(*entry);
    entries_.erase(entry);
    return nullptr;
}

void Tlb::insert(const Entry& entry) {
    if (entries_.size() == capacity_) {
        close_shortcuts(entries_.front());
        entries_.erase(entries_.begin());
    }
    entries_.push_back(entry);
}

void Tlb::switch_to(std::uint16_t asid) {
    if (asid != asid_)
        close_shortcuts();
    asid_ = asid;
}

void Tlb::forget(std::optional<std::uint64_t> address, std::optional<std::uint16_t> asid) {
    std::erase_if(entries_, [&](const Entry& entry) {
        const bool named = (!address || entry.holds(*address)) && (!asid || (!entry.global && entry.asid == *asid));
        if (named)
            close_shortcuts(entry);
        return named;
    });
}

void Tlb::close_shortcuts(const Entry& entry) {
    const std::span<Shortcut> all = shortcuts_;
    for (Shortcut& candidate : entry.size == page_size ? all.subspan(slot_of(entry.first), 1) : all)
        if (entry.holds(candidate.page * page_size))
            candidate = {};
}

} // namespace coffer::cpu
