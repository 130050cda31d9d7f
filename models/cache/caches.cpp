#include "models/cache/caches.hpp"

#include "models/kit/parallel.hpp"

namespace coffer::memory {
namespace {

using Operation = cpu::CacheControl::Operation;

/// A port stands for all the agents behind it, so its depth is meant to be no limit.
constexpr std::size_t port_depth = 512, pieces_at_once = 64, most_late_cleans = 4096, write_combining_lines = 16;

void respond(kit::Payload& payload, bool ok) {
    payload.set_response_status(ok ? tlm::TLM_OK_RESPONSE : tlm::TLM_GENERIC_ERROR_RESPONSE);
}

cpu::Access access_of(bool writing, const cpu::CacheControl& control) {
    return writing                                 ? cpu::Access::write
           : control.operation == Operation::fetch ? cpu::Access::fetch
                                                   : cpu::Access::read;
}

const char* name_of(cpu::Access access) {
    return access == cpu::Access::read ? "load" : access == cpu::Access::write ? "store" : "fetch";
}

} // namespace

Caches::Memory::Memory(const Region& region, const Caches& owner)
    : Region(region), buffer(owner, fmt::format("memory{}", owner.memories_.size()), *owner.write_backs) {
    buffer.port.bind(*controller);
}

Caches::Caches(const sc_core::sc_module_name& name, kit::Context& context, unsigned core_count, std::size_t port_count,
               const std::vector<Region>& regions, Time default_fence_latency)
    : Device(name, context), fence_latency(*this, "fence_latency", default_fence_latency, times,
                                           "Extra time that a fence takes if it follows writes to persistent memory"),
      borrowers_(core_count),
      levels_(
          core_count, {{*l1_size, *l1_ways}, {*l1i_size, *l1_ways}, {*l2_size, *l2_ways}, {*l3_size, *l3_ways}},
          [this](unsigned core, std::uint64_t line) {
              if (borrowers_[core] != nullptr)
                  borrowers_[core]->take_back(line);
              else
                  cores[core]->invalidate_direct_mem_ptr(line, line + line_size - 1);
          },
          [this](unsigned core, std::uint64_t line) {
              if (borrowers_[core] != nullptr)
                  borrowers_[core]->take_back_code(line);
          }),
      live_(power(),
            {.misses = std::vector(core_count, Misses{MissRegisters(*l1_mshrs),
                                                      {*prefetcher, static_cast<int>(*prefetch_distance)},
                                                      {std::min(*prefetcher, Prefetcher::Kind::next_line), 1}}),
             .lost = std::vector<std::optional<std::uint64_t>>(core_count)}) {
    for (const Region& region : regions)
        memories_.emplace_back(region, *this).buffer.lost = [this, base = region.base](std::uint64_t line) {
            std::ranges::fill(live_->lost, base + line);
        };
    const auto debugging = std::bind_front(&Caches::debug, this);
    for (unsigned core = 0; core < core_count; ++core)
        cores.emplace_back(*this, fmt::format("core{}", core), port_depth,
                           kit::TargetPort::Behaviour{std::bind_front(&Caches::serve_core, this, core), debugging,
                                                      std::bind_front(&Caches::direct, this, core),
                                                      std::bind_front(&Caches::maintain, this, core)});
    while (ports.size() < port_count)
        ports.emplace_back(*this, fmt::format("port{}", ports.size()), port_depth,
                           kit::TargetPort::Behaviour{std::bind_front(&Caches::serve_port, this, ports.size()),
                                                      debugging,
                                                      {},
                                                      std::bind_front(&Caches::maintain, this, std::nullopt)});
    devices.revoked = [this](std::uint64_t first, std::uint64_t last) {
        for (kit::TargetPort& core : cores)
            core->invalidate_direct_mem_ptr(first, last);
    };
    power().hold_up(kit::HoldUp::caches, [this] { hold_up(); });
}

Caches::Memory* Caches::memory_at(std::uint64_t address, std::uint64_t length) {
    for (Memory& memory : memories_)
        if (memory.offset_of(address) < memory.size && length <= memory.size - memory.offset_of(address))
            return &memory;
    return nullptr;
}

Caches::Memory* Caches::memory_for(std::uint64_t address, std::uint64_t length, bool privileged) {
    Memory* memory = memory_at(address, length);
    if (memory == nullptr || privileged)
        return memory;
    return memory->offset_of(address) + length <= memory->size - memory->reserved ? memory : nullptr;
}

Lines Caches::Piece::lines_in(PageOfLines& room) const {
    return {line - memory.base, std::span(room).first((within + data.size() + line_size - 1) / line_size)};
}

LineSet Caches::Piece::needs(Lines lines) const {
    if (!is_write)
        return lines.set();
    return (within != 0 ? only_line(lines.address) : 0) |
           ((within + data.size()) % line_size != 0 ? only_line(lines.address_of(lines.size() - 1)) : 0);
}

std::size_t Caches::count_pieces(const kit::Payload& payload, std::uint64_t unit) {
    return ((payload.get_address() & (unit - 1)) + payload.get_data_length() + unit - 1) >> std::countr_zero(unit);
}

Caches::Piece Caches::piece_of(const kit::Payload& payload, Memory& memory, std::uint64_t unit, std::size_t index) {
    const std::uint64_t start = payload.get_address(), edge = (start & ~(unit - 1)) + index * unit;
    const std::uint64_t first = std::max(start, edge), end = std::min(start + payload.get_data_length(), edge + unit);
    return {memory, line_of(first), first % line_size, kit::data_of(payload).subspan(first - start, end - first),
            payload.is_write()};
}

LineSet Caches::copy_cached(const Memory& memory, Lines lines) const {
    LineSet found = 0;
    for (std::size_t index = 0; index < lines.size(); ++index) {
        if (const auto slot = levels_.find(memory.base + lines.address_of(index))) {
            lines.blocks[index] = levels_.contents(*slot).block;
            found |= only_line(lines.address_of(index));
        }
    }
    return found;
}

bool Caches::has_dirty(const Memory& memory, Lines lines) const {
    for (std::size_t index = 0; index < lines.size(); ++index)
        if (const auto slot = levels_.find(memory.base + lines.address_of(index)); slot && levels_.is_dirty(*slot))
            return true;
    return live_->poisoned.among(memory.base, lines) != 0;
}

void Caches::drop_cached(const Memory& memory, Lines lines) {
    note_settled(memory, lines);
    for (std::size_t index = 0; index < lines.size(); ++index) {
        live_->poisoned.forget(memory.base + lines.address_of(index));
        if (const auto slot = levels_.find(memory.base + lines.address_of(index))) {
            levels_.drop(*slot);
            live_->stores.erase(memory.base + lines.address_of(index));
        }
    }
}

kit::Flow Caches::flow_for(std::uint64_t address, bool writing) const {
    const auto found = live_->stores.find(line_of(address));
    return writing && found != live_->stores.end() ? found->second : new_flow();
}

kit::Flow Caches::take_flow(std::uint64_t line) {
    const auto taken = live_->stores.extract(line);
    return taken ? taken.mapped() : new_flow();
}

CacheLevels::Level Caches::claim(unsigned core, CacheLevels::Slot slot, cpu::Access access) {
    const CacheLevels::Level level = levels_.claim(core, slot, access);
    if (access == cpu::Access::fetch)
        l1i_misses += level > CacheLevels::Level::l1;
    else
        count_misses(level);
    return level;
}

void Caches::count_misses(CacheLevels::Level level) {
    l1_misses += level > CacheLevels::Level::l1;
    l2_misses += level > CacheLevels::Level::l2;
}

Time Caches::latency_of(CacheLevels::Level level) const {
    using Level = CacheLevels::Level;
    return level == Level::l1 ? Time{} : level == Level::l2 ? *l2_latency : *l3_latency;
}

bool Caches::may_write_directly(unsigned core, const Memory& memory, CacheLevels::Slot slot) const {
    return levels_.may_write_directly(core, slot) && !memory.is_held_up() && !memory.unfenced;
}

/// A prefetcher is taken to have brought only the next line from L2 or L3.
Time Caches::latency_in_turn(unsigned core, std::uint64_t line, cpu::Access access, CacheLevels::Level found_in) {
    const bool prefetched =
        found_in > CacheLevels::Level::l1 && access != cpu::Access::fetch && live_->misses[core].of_data.is_next(line);
    return prefetched ? Time{} : latency_of(found_in);
}

/// This is the hot path of lt.
[[gnu::flatten]] Caches::Hit Caches::borrow(unsigned core, std::uint64_t line, cpu::Access access) {
    const auto [data, found_in, writable] = lend(core, line, access);
    return {data, latency_in_turn(core, line, access, found_in), writable};
}

Caches::Loan Caches::lend(unsigned core, std::uint64_t line, cpu::Access access) {
    const bool writing = access == cpu::Access::write;
    const Memory* memory = memory_for(line, line_size);
    if (memory == nullptr ||
        (writing && memory->persistency != nullptr && (!memory->needs_flush() || memory->combines_writes)))
        return {};
    levels_.prefetch_claim(core, line);
    const auto slot = levels_.find(line);
    if (!slot || levels_.disturbs_others(core, *slot, access))
        return {};
    accesses += access != cpu::Access::fetch;
    const CacheLevels::Level level = claim(core, *slot, access);
    if (writing) {
        levels_.make_dirty(*slot);
        if (memory->unfenced) [[unlikely]]
            note_store(*memory, *slot);
    }
    return {levels_.bytes(*slot).data(), level, may_write_directly(core, *memory, *slot) && !memory->combines_writes};
}

void Caches::trace(const Request& request, Time from, Time until) {
    const bool writing = request.access == cpu::Access::write;
    const kit::Flow flow = flow_for(request.address, writing);
    if (writing)
        live_->stores.try_emplace(line_of(request.address), flow);
    core_probe_.span(from, until, flow, name_of(request.access), kit::decimal("core", request.core),
                     kit::hex("address", request.address), kit::decimal("bytes", request.size));
}

kit::Task Caches::serve_core(unsigned core, kit::Payload& payload, kit::Cursor& at) {
    Memory* memory = memory_for(payload.get_address(), payload.get_data_length());
    return memory != nullptr ? serve_cached(core, *memory, payload, at) : devices.transport(payload, at);
}

kit::Task Caches::serve_cached(unsigned core, Memory& memory, kit::Payload& payload, kit::Cursor& at) {
    cpu::CacheControl unasked;
    auto* asked = payload.get_extension<cpu::CacheControl>();
    cpu::CacheControl& control = asked ? *asked : unasked;
    const cpu::Access kind = access_of(payload.is_write(), control);
    if (context().tracing.numbers_flows)
        at.join(flow_for(payload.get_address(), payload.is_write()));
    const kit::Span span(core_probe_, at, name_of(kind), kit::decimal("core", core),
                         kit::hex("address", payload.get_address()), kit::decimal("bytes", payload.get_data_length()));
    accesses += kind != cpu::Access::fetch;
    bool ok = control.cached = true;
    for (std::size_t index = 0; ok && index < count_pieces(payload, line_size); ++index) {
        const Piece piece = piece_of(payload, memory, line_size, index);
        auto slot = levels_.find(piece.line);
        bool missed = !slot;
        if (control.overlaps) {
            missed = co_await find_among_misses(core, piece, kind, slot, at);
        } else if (missed) {
            const bool prefetches_data =
                asked != nullptr && at.timing() == kit::Timing::loose && kind != cpu::Access::fetch;
            co_await fill(piece, slot, at, nullptr,
                          prefetches_data ? head_start_of(core, piece.line, at.now()) : Time{});
        }
        l3_misses += missed && kind != cpu::Access::fetch;
        if (slot) {
            const CacheLevels::Level level = claim(core, *slot, kind);
            if (!missed && control.overlaps)
                at.advance_to(at.now() + latency_among_misses(core, *slot, at.now(), latency_of(level)));
            else if (!missed)
                at.advance_to(at.now() + (asked ? latency_in_turn(core, piece.line, kind, level) : latency_of(level)));
            co_await access(piece, *slot, control, at);
        } else {
            ok = co_await access_poisoned(piece, control, at);
        }
        if (ok && control.overlaps)
            prefetch_after(core, piece.line, kind, at.now());
    }
    respond(payload, ok);
    payload.set_dmi_allowed(ok);
    co_await at.until(at.now());
}

kit::Task Caches::access(const Piece& piece, CacheLevels::Slot slot, cpu::CacheControl& control, kit::Cursor& at) {
    // A load too may be lent a line that combines writes, and the core then stores to it unseen.
    control.posted |= piece.memory.combines_writes;
    const ByteSpan held = levels_.bytes(slot).subspan(piece.within, piece.data.size());
    if (!piece.is_write) {
        std::ranges::copy(held, piece.data.begin());
    } else if (!control.only_over.empty() && !std::ranges::equal(held, control.only_over)) {
        control.overtaken = true;
    } else {
        if (piece.memory.unfenced)
            note_store(piece.memory, slot);
        if (!store(piece, levels_.bytes(slot)))
            return {};
        const bool was_dirty = levels_.is_dirty(slot);
        levels_.make_dirty(slot);
        if (at.flow() != 0)
            live_->stores.try_emplace(piece.line, at.flow());
        if (piece.memory.is_written_through()) {
            control.posted = true;
            return write_back(slot, false, at);
        }
        if (piece.memory.combines_writes && !was_dirty)
            return clean_later(piece.line, write_combining_lines, at);
    }
    return {};
}

kit::Task Caches::fill(const Piece& piece, std::optional<CacheLevels::Slot>& slot, kit::Cursor& at,
                       Speculative* speculative, Time head_start) {
    const auto wait_for = [&](Time duration) {
        const Time hidden = std::min(duration, head_start);
        head_start -= hidden;
        at.advance_to(at.now() + duration - hidden);
    };
    levels_.prefetch_victim(piece.line);
    wait_for(*l3_latency);
    const kit::Locks::Claim lock = piece.memory.line_lock(piece.line);
    co_await live_->lines.acquire(lock);
    if (piece.memory.attribute != 0)
        co_await recall_alias(piece, at);
    slot = levels_.find(piece.line);
    for (bool ok = true; ok && !slot && !live_->poisoned.has(piece.line);) {
        PlacedBlock fetched{piece.line - piece.memory.base};
        kit::Cursor reading = at;
        ok = co_await piece.memory.buffer.read(Lines::one(fetched), ~LineSet{0}, reading, speculative);
        wait_for(reading.now() - at.now());
        std::size_t way = 0;
        for (std::optional<CacheLevels::Slot> victim;
             ok && (victim = levels_.occupant(way = levels_.way_for(piece.line)));)
            co_await write_back(*victim, true, at);
        if (take_poked(lock))
            slot = levels_.find(piece.line);
        else if (ok)
            slot = levels_.insert(way, {piece.line, fetched.block});
    }
    live_->lines.release(lock, scheduler());
}

bool Caches::take_poked(kit::Locks::Claim lock) {
    const auto page = live_->poked.find(lock.key);
    if (page == live_->poked.end() || (page->second & lock.parts) == 0)
        return false;
    if ((page->second &= ~lock.parts) == 0)
        live_->poked.erase(page);
    return true;
}

/// A store to persistent memory has to fail at once, as a fence would take it for durable.
kit::TaskOf<bool> Caches::access_poisoned(Piece piece, cpu::CacheControl& control, kit::Cursor& at) {
    const bool only_stores = piece.is_write && control.only_over.empty();
    const std::uint64_t bytes = PoisonedLines::bits_for(piece.within, piece.data.size());
    PoisonedLines::Line* line = live_->poisoned.find(piece.line, only_stores && piece.memory.persistency == nullptr);
    if (line == nullptr || (!only_stores && (bytes & ~line->stored) != 0))
        co_return false;
    const ByteSpan held = bytes_of(line->block).subspan(piece.within, piece.data.size());
    if (!piece.is_write)
        std::ranges::copy(held, piece.data.begin());
    else if (!(control.overtaken = !only_stores && !std::ranges::equal(held, control.only_over)))
        std::ranges::copy(piece.data, held.begin());
    line->stored |= bytes;
    if (line->is_whole()) {
        PlacedBlock whole{piece.line - piece.memory.base, line->block};
        live_->poisoned.forget(piece.line);
        co_await post(piece.memory, Lines::one(whole), at);
    }
    co_return true;
}

kit::Task Caches::recall_alias(const Piece& piece, kit::Cursor& at) {
    Memory& memory = piece.memory;
    if (const auto slot = levels_.find(piece.line ^ memory.attribute))
        co_await write_back(*slot, true, at);
    if (PlacedBlock alias{(piece.line ^ memory.attribute) - memory.base}; memory.buffer.has_any(Lines::one(alias)))
        co_await memory.buffer.drain(at);
}

bool Caches::store(const Piece& piece, ByteSpan lines) {
    const auto copy = [&] { std::ranges::copy(piece.data, lines.begin() + piece.within); };
    if (piece.memory.is_held_up())
        return power().apply_now("store to a cache with hold-up energy", copy);
    copy();
    return true;
}

kit::Task Caches::write_back(CacheLevels::Slot slot, bool drop, kit::Cursor& at) {
    if (!levels_.is_dirty(slot)) {
        if (drop)
            levels_.drop(slot);
        return {};
    }
    PlacedBlock line = levels_.contents(slot);
    if (drop)
        levels_.drop(slot);
    else
        levels_.make_clean(slot);
    Memory& memory = *memory_at(line.address);
    line.address -= memory.base;
    if (memory.unfenced)
        memory.unfenced->written_back(line);
    if (context().tracing.numbers_flows)
        return post_in_flow(take_flow(memory.base + line.address), memory, line, at);
    return post(memory, Lines::one(line), at);
}

/// Whoever sends a line back waits for it, but it is the store's.
kit::Task Caches::post_in_flow(kit::Flow flow, Memory& memory, PlacedBlock line, kit::Cursor& at) {
    const kit::Flow own = at.flow();
    at.join(flow);
    const kit::Span span(write_back_probe_, at, "write back", kit::hex("address", memory.base + line.address));
    co_await post(memory, Lines::one(line), at);
    at.join(own);
}

kit::Task Caches::post(Memory& memory, Lines lines, kit::Cursor& at, bool* ok) {
    if (memory.unfenced && power().finishes_writes()) // The cut has picked what it leaves, and this comes after it.
        return {};
    live_->unfenced |= memory.persistency != nullptr;
    return memory.buffer.post(lines, at, ok);
}

kit::Task Caches::serve_port(std::size_t port, kit::Payload& payload, kit::Cursor& at) {
    Memory* memory = memory_for(payload.get_address(), payload.get_data_length(), port == privileged_port);
    if (memory == nullptr) {
        co_await (ways_out.contains(port) ? *ways_out[port] : devices).transport(payload, at);
        co_return;
    }
    if (at.flow() == 0)
        at.join(new_flow());
    const kit::Span span(port_probe_, at, payload.is_write() ? "write" : "read",
                         kit::hex("address", payload.get_address()), kit::decimal("bytes", payload.get_data_length()));
    at.advance_to(at.now() + *port_latency);
    bool ok = true;
    std::size_t first = 0;
    Passthrough* const extension = payload.get_extension<Passthrough>();
    const auto pass = [&](std::size_t index, kit::Cursor& beside) {
        const Piece piece = piece_of(payload, *memory, memory->burst(), first + index);
        return extension != nullptr ? pass_by(piece, *extension, ok, beside) : pass_through(piece, ok, beside);
    };
    for (const std::size_t count = count_pieces(payload, memory->burst()); first < count; first += pieces_at_once)
        co_await kit::together(std::min(count - first, pieces_at_once), at, pass);
    if (payload.is_write() && extension == nullptr)
        co_await memory->buffer.await_answers(at);
    respond(payload, ok);
    co_await at.until(at.now());
}

kit::Task Caches::pass_through(Piece piece, bool& ok, kit::Cursor& at) {
    Memory& memory = piece.memory;
    PageOfLines room;
    const Lines lines = piece.lines_in(room);
    const LineSet needed = piece.needs(lines);
    const kit::Locks::Claim lock = memory.burst_lock(piece.line);
    co_await live_->lines.acquire(lock);
    bool found = (needed & live_->poisoned.among(memory.base, lines)) == 0;
    if (memory.attribute != 0)
        co_await recall_alias(piece, at);
    // What no cache has cannot change while the lock is held. The rest can, so it is copied last.
    for (LineSet unread = needed, missing = 0;
         found && unread != 0 && (missing = unread & ~copy_cached(memory, lines));) {
        found = co_await memory.buffer.read(lines, missing, at);
        unread = take_poked(lock) ? needed : unread & ~missing;
    }
    live_->lines.release(lock, scheduler());

    ok &= found;
    if (found && !piece.is_write) {
        std::copy_n(lines.bytes().begin() + piece.within, piece.data.size(), piece.data.begin());
    } else if (found && store(piece, lines.bytes())) {
        drop_cached(memory, lines);
        co_await post(memory, lines, at, &ok);
    }
}

/// Another domain's ciphertext must not be seen in a cache or in the write-back buffer, so it goes past both.
kit::Task Caches::pass_by(Piece piece, Passthrough& extension, bool& ok, kit::Cursor& at) {
    Memory& memory = piece.memory;
    PageOfLines room;
    const Lines lines = piece.lines_in(room);
    if (!piece.is_write && has_dirty(memory, lines)) {
        co_await pass_through(piece, ok, at);
        co_return;
    }
    const kit::Locks::Claim lock = memory.burst_lock(piece.line);
    co_await live_->lines.acquire(lock);
    if (piece.is_write)
        drop_cached(memory, lines);
    if (memory.buffer.has_any(lines))
        co_await memory.buffer.drain(at);
    const kit::Transaction onward(piece.is_write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND,
                                  lines.address + piece.within, piece.data);
    const kit::Attachment attached(*onward, extension);
    co_await memory.buffer.port.transport(*onward, at);
    live_->lines.release(lock, scheduler());
    ok &= onward.ok();
}

kit::Task Caches::maintain(std::optional<unsigned> core, kit::Payload& payload, kit::Cursor& at) {
    auto* control = payload.get_extension<cpu::CacheControl>();
    if (control == nullptr && memory_at(payload.get_address()) == nullptr) { // It means something only to a device.
        co_await devices.transport(payload, at);
        co_return;
    }
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    if (control == nullptr || control->operation <= Operation::fetch)
        co_return;
    if (control->operation != Operation::fence) {
        control->posted = true; // Even a line that is not here may have been evicted, and still be on its way.
        co_await clean_line(core.value_or(cores.size()), line_of(payload.get_address()),
                            control->operation == Operation::flush, at);
        co_return;
    }
    const kit::Span span(core ? core_probe_ : port_probe_, at, "fence");
    while (!live_->to_clean.empty()) {
        const auto slot = levels_.find(live_->to_clean.back());
        live_->to_clean.pop_back();
        if (slot)
            co_await write_back(*slot, false, at);
    }
    if (before_fence_)
        note_fence(core.value_or(cores.size()));
    const bool unfenced = std::exchange(live_->unfenced, false);
    co_await drain_persistent(at);
    if (core)
        control->lost = std::exchange(live_->lost[*core], {});
    co_await at.wait(unfenced ? *fence_latency : Time{});
}

kit::Task Caches::drain_persistent(kit::Cursor& at) {
    for (Memory& memory : memories_)
        if (memory.persistency != nullptr)
            co_await memory.buffer.drain(at);
}

kit::Task Caches::clean_line(std::size_t core, std::uint64_t line, bool drop, kit::Cursor& at) {
    const Memory* memory = memory_at(line);
    if (memory == nullptr)
        return {};
    if (memory->unfenced)
        for (const std::uint64_t alias : {line, line ^ memory->attribute})
            memory->unfenced->cleaned(core, alias - memory->base);
    auto slot = levels_.find(line);
    if (!slot && memory->attribute != 0)
        slot = levels_.find(line ^ memory->attribute);
    if (!slot)
        return {};
    return *late_cleans && !drop ? clean_later(levels_.line_in(*slot), most_late_cleans, at)
                                 : write_back(*slot, drop, at);
}

kit::Task Caches::clean_later(std::uint64_t line, std::size_t most, kit::Cursor& at) {
    live_->to_clean.push_back(line);
    if (live_->to_clean.size() <= most)
        return {};
    const auto oldest = levels_.find(live_->to_clean.front());
    live_->to_clean.pop_front();
    return oldest ? write_back(*oldest, false, at) : kit::Task{};
}

void Caches::combine_writes(bool combines) {
    for (Memory& memory : memories_)
        memory.combines_writes = combines && memory.needs_flush();
}

bool Caches::direct(unsigned core, kit::Payload& payload, tlm::tlm_dmi& region) {
    const std::uint64_t line = line_of(payload.get_address());
    const Memory* memory = memory_at(line);
    if (memory == nullptr)
        return devices->get_direct_mem_ptr(payload, region);
    region.set_start_address(line);
    region.set_end_address(line + line_size - 1);
    const auto slot = levels_.find(line);
    if (!slot || !levels_.is_in_l1(core, *slot, cpu::Access::read))
        return false;
    region.set_dmi_ptr(levels_.bytes(*slot).data());
    if (may_write_directly(core, *memory, *slot))
        region.allow_read_write();
    else
        region.allow_read();
    return true;
}

} // namespace coffer::memory
