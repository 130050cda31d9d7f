// Misses that overlap: those of one core's instructions, and the lines that are fetched before it asks for them. Such a
// line comes by the same way as any other, so it is in a cache only once it has passed its checks.
#include "models/cache/caches.hpp"

namespace coffer::memory {

bool Caches::waits_for_register(unsigned core, std::uint64_t line, cpu::Access access) const {
    if (!live_->misses[core].registers.are_all_open())
        return false;
    const auto slot = levels_.find(line);
    return !slot || !levels_.is_in_l1(core, *slot, access) || levels_.disturbs_others(core, *slot, access);
}

[[gnu::flatten]] Caches::Hit Caches::borrow_at(Time time, unsigned core, std::uint64_t line, cpu::Access access) {
    if (waits_for_register(core, line, access))
        return {};
    const auto [data, found_in, writable] = lend(core, line, access);
    if (data == nullptr)
        return {};
    const Time latency = latency_among_misses(core, levels_.slot_of(data), time, latency_of(found_in));
    prefetch_after(core, line, access, time);
    return {data, latency, writable};
}

Time Caches::latency_among_misses(unsigned core, CacheLevels::Slot slot, Time time, Time latency) {
    Misses& misses = live_->misses[core];
    const Early early = levels_.early(slot);
    if (early != Early::no) {
        used_prefetches += early == Early::prefetched;
        levels_.set_early(slot, Early::no);
    }
    if (latency != Time{})
        return misses.registers.book(misses.registers.gap(time, latency), latency) - time;
    if (early == Early::no)
        return latency;
    return std::max(misses.arrivals.find(levels_.line_in(slot)).value_or(time), time) - time;
}

/// An access that has to wait lets the prefetcher have its turn meanwhile, once it is itself sure of a register.
kit::TaskOf<bool> Caches::find_among_misses(unsigned core, const Piece& piece, cpu::Access access,
                                            std::optional<CacheLevels::Slot>& slot, kit::Cursor& at) {
    MissRegisters& registers = live_->misses[core].registers;
    if (registers.open.has(piece.line))
        prefetch_after(core, piece.line, access, at.now());
    while (registers.open.has(piece.line) || waits_for_register(core, piece.line, access))
        co_await registers.open.wait();
    slot = levels_.find(piece.line);
    if (slot)
        co_return false;
    at.advance_to(registers.gap(at.now(), *l3_latency).begin);
    registers.open.begin(piece.line);
    const kit::Task filling = fill(piece, slot, at);
    prefetch_after(core, piece.line, access, kit::now());
    co_await filling;
    std::erase(live_->misses[core].withdrawn, piece.line);
    registers.open.end(piece.line, scheduler());
    co_return true;
}

/// In a cache with few ways a guess could push out the line itself, which is about to be lent.
void Caches::prefetch_after(unsigned core, std::uint64_t line, cpu::Access access, Time time) {
    const bool is_code = access == cpu::Access::fetch;
    Misses& misses = live_->misses[core];
    (is_code ? misses.of_code : misses.of_data).observe(line, [&](std::uint64_t next) {
        return levels_.would_displace(core, next, line) ||
               fetch_early(core, next, is_code ? access : cpu::Access::read, Early::prefetched, time);
    });
}

Time Caches::head_start_of(unsigned core, std::uint64_t line, Time time) {
    Misses& misses = live_->misses[core];
    const Time guessed = misses.guesses.take(line).value_or(time);
    misses.of_data.observe(line, [&](std::uint64_t next) {
        if (!levels_.find(next))
            misses.guesses.note(next, time);
        return true;
    });
    return time - std::min(guessed, time);
}

Caches::Glimpse Caches::foresee(Time time, unsigned core, std::uint64_t line) {
    if (const auto slot = levels_.find(line))
        return {.data = levels_.bytes(*slot).data(), .latency = latency_of(levels_.nearest_with(core, *slot))};
    return {.is_refused = !fetch_early(core, line, cpu::Access::read, Early::foreseen, time)};
}

[[gnu::noinline, gnu::flatten]] bool Caches::fetch_early(unsigned core, std::uint64_t line, cpu::Access access,
                                                         Early why, Time time) {
    MissRegisters& registers = live_->misses[core].registers;
    const auto slot = levels_.find(line);
    if (slot ? levels_.is_in_l1(core, *slot, access) || levels_.disturbs_others(core, *slot, access)
             : registers.open.has(line) || memory_for(line, line_size) == nullptr)
        return true;
    if (registers.are_all_open())
        return false;
    const MissRegisters::Gap gap = registers.gap(time, *l3_latency);
    if (gap.begin > time)
        return false;
    prefetches += why == Early::prefetched;
    if (slot) {
        live_->misses[core].arrivals.note(line, registers.book(gap, latency_of(levels_.claim(core, *slot, access))));
        levels_.set_early(*slot, why);
    } else {
        registers.open.begin(line);
        spawn(fill_early(core, line, access, why, time));
    }
    return true;
}

/// If memory refuses the line, nothing is kept, and an access that does want it fails in its own turn.
[[gnu::noinline]] kit::Task Caches::fill_early(unsigned core, std::uint64_t line, cpu::Access access, Early why,
                                               Time start) {
    kit::Cursor at = cursor(start, new_flow());
    co_await at.yield();
    const kit::Span span(core_probe_, at, why == Early::prefetched ? "prefetch" : "early miss",
                         kit::decimal("core", core), kit::hex("address", line));
    Misses& misses = live_->misses[core];
    std::erase(misses.withdrawn, line);
    const Piece piece{*memory_at(line), line, 0, {}, false};
    std::optional<CacheLevels::Slot> slot;
    Speculative speculative;
    co_await fill(piece, slot, at, &speculative);
    const bool is_withdrawn = std::erase(misses.withdrawn, line) > 0;
    if (slot && levels_.is_dirty(*slot)) // Another core has been there first.
        slot.reset();
    if (slot && is_withdrawn) {
        levels_.drop(*slot);
    } else if (slot) {
        const CacheLevels::Level level = levels_.claim(core, *slot, access);
        levels_.set_early(*slot, why);
        if (why == Early::foreseen) {
            count_misses(level);
            ++l3_misses;
        }
    }
    misses.arrivals.note(line, at.now());
    misses.registers.open.end(line, scheduler());
}

void Caches::withdraw_guesses(std::optional<std::uint64_t> page) {
    const auto is_meant = [&](std::uint64_t line) {
        const Memory* const memory = memory_at(line);
        return memory != nullptr && memory->persistency && (!page || page_of(memory->offset_of(line)) == page);
    };
    const auto withdraw = [&](CacheLevels::Slot slot) {
        if (levels_.early(slot) != Early::no && !levels_.is_dirty(slot) && is_meant(levels_.line_in(slot)))
            levels_.drop(slot);
    };
    for (Misses& misses : live_->misses)
        for (const std::uint64_t line : misses.registers.open.keys())
            if (is_meant(line) && std::ranges::count(misses.withdrawn, line) == 0)
                misses.withdrawn.push_back(line);
    for (CacheLevels::Slot slot = 0; !page && slot < levels_.slot_count(); ++slot)
        withdraw(slot);
    for (const Memory& memory : memories_)
        for (std::uint64_t offset = 0; page && memory.persistency && offset < page_size; offset += line_size)
            for (const std::uint64_t attribute : {std::uint64_t{0}, memory.attribute})
                if (const auto slot = levels_.find(memory.base + attribute + *page * page_size + offset))
                    withdraw(*slot);
}

} // namespace coffer::memory
