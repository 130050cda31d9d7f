#include "models/cpu/tlb.hpp"

#include <algorithm>

namespace coffer::cpu {

const Tlb::Shortcut* Tlb::search(std::uint64_t address, Rights wanted) {
    if (const Shortcut* known = shortcut(address, wanted))
        return known;
    const auto entry = std::ranges::find_if(
        entries_, [&](const Entry& other) { return other.holds(address) && (other.global || other.asid == asid_); });
    if (entry == entries_.end())
        return nullptr;
    if ((entry->rights & wanted) != 0)
        return &open_shortcut(*entry, address);
    close_shortcuts(*entry);
    entries_.erase(entry);
    return nullptr;
}

void Tlb::insert(const Entry& entry, std::uint64_t address) {
    if (entries_.size() == capacity_) {
        close_shortcuts(entries_.front());
        entries_.erase(entries_.begin());
    }
    open_shortcut(entries_.emplace_back(entry), address);
}

void Tlb::switch_to(std::uint16_t asid) {
    if (asid != asid_)
        shortcuts_.fill({});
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

const Tlb::Shortcut& Tlb::open_shortcut(const Entry& entry, std::uint64_t address) {
    return shortcuts_[slot_of(address)] = {page_of(address), entry.offset, entry.rights};
}

void Tlb::close_shortcuts(const Entry& entry) {
    const std::span<Shortcut> all = shortcuts_;
    for (Shortcut& candidate : entry.size == page_size ? all.subspan(slot_of(entry.first), 1) : all)
        if (entry.holds(candidate.page * page_size))
            candidate = {};
}

} // namespace coffer::cpu
