#pragma once

#include "models/cache/cache_levels.hpp"
#include "models/cache/line_times.hpp"
#include "models/cache/miss_registers.hpp"
#include "models/cache/passthrough.hpp"
#include "models/cache/persistency.hpp"
#include "models/cache/poisoned_lines.hpp"
#include "models/cache/prefetcher.hpp"
#include "models/cache/unfenced_lines.hpp"
#include "models/cache/write_back_buffer.hpp"
#include "models/cpu/cache_control.hpp"
#include "models/cpu/nearest_cache.hpp"
#include "models/kit/target_port.hpp"

#include <map>

namespace coffer::memory {

/// The processor's write-back caches, between its cores and all that they reach. A cut loses the dirty lines, unless
/// hold-up energy writes them back (eADR).
class Caches : public kit::Device, public cpu::NearestCache {
public:
    /// Memory behind a controller. All other addresses pass to `devices`.
    struct Region {
        std::string name;
        std::uint64_t base, size;
        tlm::tlm_target_socket<64>* controller;
        const Persistency* persistency = nullptr; ///< None if it is volatile
        bool debugged_in_cache = false;           ///< A debug write leaves its lines dirty here, rather than in memory
        std::uint64_t reserved = 0;               ///< So many bytes at its end are for `privileged_port` alone
        /// An address bit that travels to the controller with a line. A line is cached with it or without it, never
        /// both ways: an access that differs first sends the line back.
        std::uint64_t attribute = 0;
    };

    Caches(const sc_core::sc_module_name& name, kit::Context& context, unsigned core_count, std::size_t port_count,
           const std::vector<Region>& regions, Time default_fence_latency);

    /// A core is lent the lines of its L1 as direct pointers, for writing only while a store to them need not be seen.
    std::deque<kit::TargetPort> cores;
    /// For DMA and non-temporal accesses. They see the cores' stores, and the cores theirs, but bring no line into the
    /// caches. A write goes through to memory, and is answered once it is there.
    std::deque<kit::TargetPort> ports;
    kit::InitiatorPort devices{*this, "devices"};
    /// Where a port sends what is not for memory, if that is not `devices`.
    std::map<std::size_t, kit::InitiatorPort*> ways_out;
    std::optional<std::size_t> privileged_port;

    kit::Param<Bytes> l1_size{*this, "l1.size", 64_KiB, sizes, "Capacity of each core's L1 cache for data"};
    kit::Param<Bytes> l1i_size{*this, "l1i.size", 64_KiB, sizes, "Capacity of each core's L1 cache for instructions"};
    kit::Param<Bytes> l2_size{*this, "l2.size", 512_KiB, sizes, "Capacity of each core's L2 cache"};
    kit::Param<Bytes> l3_size{*this, "l3.size", 8_MiB, sizes,
                              "Capacity of the L3 cache, which is shared and inclusive"};
    kit::Number l1_ways{*this, "l1.ways", 4, ways, "Associativity of the L1 caches, which evict the oldest line"};
    kit::Number l2_ways{*this, "l2.ways", 8, ways,
                        "Associativity of the L2 caches, which evict the least recently used line"};
    kit::Number l3_ways{*this, "l3.ways", 64, ways,
                        "Associativity of the L3 cache, which evicts the least recently used line"};
    kit::Delay l2_latency{*this, "l2.latency", 4ns, times, "Time that an L2 hit takes beyond an L1 hit"};
    kit::Delay l3_latency{*this, "l3.latency", 20ns, times,
                          "Time for an L3 hit or a snoop, or to find that a line misses L3"};
    kit::Number l1_mshrs{*this, "l1.mshrs", 10, {1, 64}, "Misses that each core may have under way; in lt it has one"};
    kit::Choice<Prefetcher::Kind> prefetcher{
        *this,
        "prefetcher",
        Prefetcher::Kind::stride,
        {"none", "next-line", "stride"},
        "What each core prefetches: nothing, the next line, or both that and strides"};
    kit::Number prefetch_distance{
        *this, "prefetch_distance", 8, {1, 32}, "Most strides by which prefetching gets ahead"};
    kit::Delay port_latency{*this, "port_latency", 20ns, times,
                            "Time for a DMA or non-temporal access to pass through the caches"};
    kit::Delay fence_latency;
    kit::Number write_backs{
        *this, "write_backs", 8, {1, 256}, "Places in the write-back buffer in front of each memory controller"};
    kit::Flag late_cleans{*this, "late_cleans", false,
                          "Defers each cbo.clean to the next fence, which carries out the latest first"};

    kit::Counter accesses{*this, "accesses", "count", "Loads and stores that the cores made to the caches"};
    kit::Counter l1_misses{*this, "l1.misses", "count", "Loads and stores that missed the L1 cache"};
    kit::Counter l2_misses{*this, "l2.misses", "count", "Loads and stores that missed the L2 cache"};
    kit::Counter l3_misses{*this, "l3.misses", "count",
                           "Loads and stores that missed the L3 cache, also on a wrong path; not prefetches"};
    kit::Counter l1i_misses{*this, "l1i.misses", "count", "Fetches that missed the L1 cache for instructions"};
    kit::Counter prefetches{*this, "prefetches", "count", "Lines that were prefetched into an L1 cache, in at"};
    kit::Counter used_prefetches{*this, "used_prefetches", "count", "Prefetched lines that a core went on to use"};

    void attach(unsigned core, cpu::MemoryPort& port) override { borrowers_.at(core) = &port; }
    void count_hits(std::uint64_t hits) override { accesses += hits; }
    bool covers(std::uint64_t address) override { return memory_at(address) != nullptr; }
    Hit borrow(unsigned core, std::uint64_t line, cpu::Access access) override;
    Hit borrow_at(Time time, unsigned core, std::uint64_t line, cpu::Access access) override;
    Glimpse foresee(Time time, unsigned core, std::uint64_t line) override;
    void trace(const Request& request, Time from, Time until) override;

    /// Writes back every dirty line that hold-up energy would, and ends when memory has them.
    kit::Task clean_held_up(kit::Cursor& at);
    /// Before a secure erase: writes back and drops every line of persistent memory. No fence hears of a refusal.
    kit::Task flush_persistent(kit::Cursor& at);

    /// Drops the lines that were fetched early and have not been used, and those on their way: of one page of
    /// persistent memory, or of all. Software flushes a page before it is cleared or loses its key, but cannot know of
    /// these.
    void withdraw_guesses(std::optional<std::uint64_t> page);

    /// Makes persistent memory write-combining, for software that fences but never cleans: each fence then writes back
    /// every line that was stored to. It makes no difference where stores are durable without a write-back.
    void combine_writes(bool combines);

    /// From now on keeps track of what a cut may leave in persistent memory, and calls `before_fence` just before each
    /// fence narrows that. Null where nothing is left to chance: with strict persistency, eADR or no such memory.
    UnfencedLines* follow_unfenced(std::function<void(std::size_t core)> before_fence);
    void stop_following();
    /// Null unless `follow_unfenced` is in force.
    UnfencedLines* unfenced_lines();
    /// Cuts the power, and leaves each unfenced line as the version that is picked. Memory gets those as ordinary
    /// writes, so a line that it had already goes back by being written again, under its next counter.
    void cut_leaving(const UnfencedLines::Pick& pick);

    std::vector<Region> regions() const { return {memories_.begin(), memories_.end()}; }

private:
    using Early = CacheLevels::Early;

    static constexpr kit::Range<Bytes> sizes{1_KiB, 64_MiB};
    static constexpr kit::Range<std::uint64_t> ways{1, 64};
    static constexpr kit::Range<Time> times{0ns, 10us};

    struct Memory : Region {
        Memory(const Region& region, const Caches& owner);

        bool is_written_through() const { return persistency && *persistency->model == Persistency::Model::strict; }
        bool is_held_up() const { return persistency && *persistency->eadr; }
        bool needs_flush() const { return persistency && persistency->needs_flush(); }
        /// The most that goes to its controller at once.
        std::uint64_t burst() const { return persistency ? line_size : page_size; }
        kit::Locks::Claim line_lock(std::uint64_t line) const { return {page_of(line & ~attribute), only_line(line)}; }
        kit::Locks::Claim burst_lock(std::uint64_t line) const { return persistency ? line_lock(line) : page_of(line); }
        std::uint64_t offset_of(std::uint64_t address) const { return (address & ~attribute) - base; }

        bool combines_writes = false;
        std::unique_ptr<UnfencedLines> unfenced; ///< By their addresses in the memory; null unless they are followed
        WriteBackBuffer buffer;
    };
    /// The part of a transaction that lies in one line, or in one burst.
    struct Piece {
        Memory& memory;
        std::uint64_t line; ///< The address of its first line
        std::size_t within;
        ByteSpan data;
        bool is_write;

        /// The lines that the piece touches, at their addresses in the memory.
        Lines lines_in(PageOfLines& room) const;
        /// The lines whose contents it needs: all for a read, and for a write those that it covers in part.
        LineSet needs(Lines lines) const;
    };
    /// What lets one core's misses overlap.
    struct Misses {
        MissRegisters registers;
        Prefetcher of_data, of_code;
        std::vector<std::uint64_t> withdrawn = {}; ///< Open misses that must not be kept if they are guesses
        LineTimes arrivals = {}; ///< Of lines that came early. By its own clock the core may ask for one before that.
        LineTimes guesses = {};  ///< In lt, when the prefetcher would have asked for lines
    };
    struct Volatile {
        kit::Locks lines; ///< Held while any that no cache has are fetched or written
        /// By page, those of them that a debug write, which cannot wait, has changed meanwhile.
        std::map<std::uint64_t, LineSet> poked;
        std::vector<Misses> misses; ///< For each core
        /// For each core's next fence: a line that memory refused. Any of them may have stored to it.
        std::vector<std::optional<std::uint64_t>> lost;
        bool unfenced = false;              ///< Something was sent to persistent memory since the last fence
        std::deque<std::uint64_t> to_clean; ///< By the next fence: late cleans, and lines that combine writes
        PoisonedLines poisoned;
        std::map<std::uint64_t, kit::Flow> stores; ///< That made each line dirty; empty while nobody traces
    };

    Memory* memory_at(std::uint64_t address, std::uint64_t length = 1);
    Memory* memory_for(std::uint64_t address, std::uint64_t length, bool privileged = false);
    static std::size_t count_pieces(const kit::Payload& payload, std::uint64_t unit);
    static Piece piece_of(const kit::Payload& payload, Memory& memory, std::uint64_t unit, std::size_t index);
    /// Fills in those of a memory's lines that are cached, and says which they are.
    LineSet copy_cached(const Memory& memory, Lines lines) const;
    bool has_dirty(const Memory& memory, Lines lines) const;
    void drop_cached(const Memory& memory, Lines lines);

    struct Loan {
        std::uint8_t* data = nullptr; ///< Null if it is refused
        CacheLevels::Level found_in = CacheLevels::Level::l1;
        bool writable = false;
    };
    /// What both kinds of borrowing do.
    Loan lend(unsigned core, std::uint64_t line, cpu::Access access);
    /// Brings a line that is on the chip into a core's L1. Returns where it was.
    CacheLevels::Level claim(unsigned core, CacheLevels::Slot slot, cpu::Access access);
    void count_misses(CacheLevels::Level level);
    Time latency_of(CacheLevels::Level level) const;
    /// Of a hit, for a core whose misses do not overlap.
    Time latency_in_turn(unsigned core, std::uint64_t line, cpu::Access access, CacheLevels::Level found_in);
    bool may_write_directly(unsigned core, const Memory& memory, CacheLevels::Slot slot) const;

    kit::Task serve_core(unsigned core, kit::Payload& payload, kit::Cursor& at);
    kit::Task serve_cached(unsigned core, Memory& memory, kit::Payload& payload, kit::Cursor& at);
    kit::Task access(const Piece& piece, CacheLevels::Slot slot, cpu::CacheControl& control, kit::Cursor& at);
    /// `head_start` is taken off its waits for the line.
    kit::Task fill(const Piece& piece, std::optional<CacheLevels::Slot>& slot, kit::Cursor& at,
                   Speculative* speculative = nullptr, Time head_start = {});
    bool take_poked(kit::Locks::Claim lock);
    kit::TaskOf<bool> access_poisoned(Piece piece, cpu::CacheControl& control, kit::Cursor& at);
    kit::Task recall_alias(const Piece& piece, kit::Cursor& at);
    kit::Task serve_port(std::size_t port, kit::Payload& payload, kit::Cursor& at);
    /// Both clear `ok`, which all the pieces of a transaction share, if memory refuses one now or answers so later.
    kit::Task pass_through(Piece piece, bool& ok, kit::Cursor& at);
    kit::Task pass_by(Piece piece, Passthrough& extension, bool& ok, kit::Cursor& at);
    kit::Task maintain(std::optional<unsigned> core, kit::Payload& payload, kit::Cursor& at);
    kit::Task clean_line(std::size_t core, std::uint64_t line, bool drop, kit::Cursor& at);
    /// Has the next fence clean the line. If too many are waiting for that, the oldest is cleaned now.
    kit::Task clean_later(std::uint64_t line, std::size_t most, kit::Cursor& at);
    kit::Task drain_persistent(kit::Cursor& at);
    /// The memory whose lines software must clean, if there is one.
    Memory* flushed_memory();
    void note_store(const Memory& memory, CacheLevels::Slot slot);
    void note_fence(std::size_t core);
    /// For lines that are written past the caches.
    static void note_settled(const Memory& memory, Lines lines);
    /// A store to a dirty line leaves the cache together with the one that made it dirty, so it is of that flow.
    kit::Flow flow_for(std::uint64_t address, bool writing) const;
    /// Returns and forgets the flow of the store that made a line dirty, or returns a new flow if it has none.
    kit::Flow take_flow(std::uint64_t line);
    /// False if the power failed first.
    bool store(const Piece& piece, ByteSpan lines);
    /// Cleans the line or drops it, at once; this ends when the write-back, if it needs one, has a place.
    kit::Task write_back(CacheLevels::Slot slot, bool drop, kit::Cursor& at);
    kit::Task post_in_flow(kit::Flow flow, Memory& memory, PlacedBlock line, kit::Cursor& at);
    kit::Task post(Memory& memory, Lines lines, kit::Cursor& at, bool* ok = nullptr);

    // caches_overlap.cpp
    bool waits_for_register(unsigned core, std::uint64_t line, cpu::Access access) const;
    /// For an access at `time` that has claimed its line, and would take `latency` if it were alone.
    Time latency_among_misses(unsigned core, CacheLevels::Slot slot, Time time, Time latency);
    /// Ends when the line is on the chip or cannot be had. `slot` is as from `fill`, and it says whether it made one.
    kit::TaskOf<bool> find_among_misses(unsigned core, const Piece& piece, cpu::Access access,
                                        std::optional<CacheLevels::Slot>& slot, kit::Cursor& at);
    void prefetch_after(unsigned core, std::uint64_t line, cpu::Access access, Time time);
    /// In lt nothing is fetched early. A miss to memory is shorter by as long as a prefetch would have been under way.
    Time head_start_of(unsigned core, std::uint64_t line, Time time);
    /// For a line that the core has not yet asked for. False if it has no register for another miss.
    bool fetch_early(unsigned core, std::uint64_t line, cpu::Access access, Early why, Time time);
    kit::Task fill_early(unsigned core, std::uint64_t line, cpu::Access access, Early why, Time start);

    bool debug(kit::Payload& payload);
    void poke(Memory& memory, PlacedBlock line);
    /// Writes back a line that a debug write has evicted.
    static void poke_back(Memory& memory, PlacedBlock line);
    bool direct(unsigned core, kit::Payload& payload, tlm::tlm_dmi& region);
    void hold_up();
    void discharged() override;

    kit::Probe core_probe_{*this, "cores"}, port_probe_{*this, "ports"}, write_back_probe_{*this, "write_backs"};
    std::deque<Memory> memories_;
    std::vector<cpu::MemoryPort*> borrowers_; ///< For each of `cores`; null unless a hart has attached
    CacheLevels levels_;
    kit::Powered<Volatile> live_;
    std::function<void(std::size_t core)> before_fence_;
    kit::HeldUp<std::map<std::uint64_t, Block>> left_by_cut_{power()}; ///< The writes that `cut_leaving` has picked
};

} // namespace coffer::memory
