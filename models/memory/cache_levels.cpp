#include "models/memory/cache_levels.hpp"

#include <bit>
#include <utility>

namespace coffer::memory {
namespace {

kit::TagArray tags_for(CacheLevels::Size size) {
    return {size.bytes.count / line_size, size.ways};
}

} // namespace

CacheLevels::CacheLevels(unsigned cores, Size l1, Size l2, Size l3, Revoke revoke)
    : private_(cores, {tags_for(l1), tags_for(l2)}), shared_(tags_for(l3)), states_(shared_.size()),
      blocks_(std::make_unique_for_overwrite<Block[]>(shared_.size() + 1)), revoke_(std::move(revoke)) {}

std::optional<CacheLevels::Slot> CacheLevels::in_the_way_of(std::uint64_t line) const {
    const Slot slot = shared_.victim(line / line_size);
    return shared_.key_at(slot) ? std::optional(slot) : std::nullopt;
}

CacheLevels::Slot CacheLevels::insert(const PlacedBlock& line) {
    const Slot slot = shared_.victim(line.address / line_size);
    shared_.fill(slot, line.address / line_size);
    if (states_[slot].place == 0) {
        used_.push_back(slot);
        states_[slot].place = used_.size();
    }
    blocks_[states_[slot].place] = line.block;
    return slot;
}

void CacheLevels::drop(Slot slot) {
    take_from(slot, states_[slot].sharers);
    states_[slot].dirty = false;
    shared_.erase(slot);
}

void CacheLevels::take_from(Slot slot, Cores cores) {
    const std::uint64_t line = line_in(slot);
    states_[slot].sharers &= ~cores;
    for (; cores != 0; cores &= cores - 1) {
        const unsigned core = std::countr_zero(cores);
        for (kit::TagArray* tags : {&private_[core].l1, &private_[core].l2})
            if (const auto held = tags->find(line / line_size))
                tags->erase(*held);
        revoke_(core, line);
    }
}

CacheLevels::Level CacheLevels::claim(unsigned core, Slot slot, bool writing) {
    const std::uint64_t key = line_in(slot) / line_size;
    State& state = states_[slot];
    const Cores others = state.sharers & ~only(core);
    const bool snooped = writing && others != 0;
    if (snooped)
        take_from(slot, others);
    else if (disturbs_others(core, slot, false))
        revoke_(std::countr_zero(others), line_in(slot)); // It is no longer the only one to hold it.

    auto& [l1, l2] = private_[core];
    const bool in_l2 = (state.sharers & only(core)) != 0;
    if (in_l2 && l1.find(key))
        return snooped ? Level::l3 : Level::l1;
    const Slot place = in_l2 ? *l2.find(key) : l2.victim(key);
    if (!in_l2) {
        if (const auto evicted = l2.key_at(place)) {
            states_[*shared_.find(*evicted)].sharers &= ~only(core);
            if (const auto held = l1.find(*evicted)) {
                l1.erase(*held);
                revoke_(core, *evicted * line_size);
            }
        }
        state.sharers |= only(core);
        shared_.touch(slot);
    }
    l2.fill(place, key);

    const Slot nearest = l1.victim(key);
    if (const auto evicted = l1.key_at(nearest))
        revoke_(core, *evicted * line_size);
    l1.fill(nearest, key);
    return in_l2 && !snooped ? Level::l2 : Level::l3;
}

void CacheLevels::make_clean(Slot slot) {
    State& state = states_[slot];
    if (std::exchange(state.dirty, false) && std::has_single_bit(state.sharers))
        revoke_(std::countr_zero(state.sharers), line_in(slot));
}

bool CacheLevels::may_read_directly(unsigned core, std::uint64_t line) const {
    return private_[core].l1.find(line / line_size).has_value();
}

bool CacheLevels::may_write_directly(unsigned core, Slot slot) const {
    return states_[slot].dirty && states_[slot].sharers == only(core);
}

void CacheLevels::for_each_dirty(const std::function<void(const PlacedBlock&)>& visit) const {
    for (const Slot slot : used_)
        if (states_[slot].dirty)
            visit(contents(slot));
}

void CacheLevels::forget_all() {
    for (Private& own : private_) {
        own.l1.clear();
        own.l2.clear();
    }
    for (const Slot slot : std::exchange(used_, {})) {
        states_[slot] = {};
        shared_.erase(slot);
    }
}

} // namespace coffer::memory
