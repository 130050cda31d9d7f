#pragma once

#include "models/kit/tag_array.hpp"
#include "models/memory/layout.hpp"

#include <functional>
#include <memory>

namespace coffer::memory {

/// What three levels of caches hold: a private L1 and L2 for each core, inside a shared L3 that keeps them coherent.
///
/// Coherent copies of a line cannot differ, and all lose power together, so its bytes are kept once. L2 and L3 replace
/// the line least recently used. L1 replaces the oldest, as it does not see the hits that go by direct pointer.
class CacheLevels {
public:
    using Slot = kit::TagArray::Slot;
    enum class Level { l1, l2, l3 };
    struct Size {
        Bytes bytes;
        std::size_t ways;
    };
    /// Told when a core may no longer use a line as it did.
    using Revoke = std::function<void(unsigned core, std::uint64_t line)>;

    CacheLevels(unsigned cores, Size l1, Size l2, Size l3, Revoke revoke);

    std::optional<Slot> find(std::uint64_t line) const { return shared_.find(line / line_size); }
    PlacedBlock contents(Slot slot) const { return {line_in(slot), blocks_[states_[slot].place]}; }
    ByteSpan bytes(Slot slot) { return bytes_of(blocks_[states_[slot].place]); }
    bool is_dirty(Slot slot) const { return states_[slot].dirty; }

    /// The slot that `line` would take, if a line must be dropped from it first.
    std::optional<Slot> in_the_way_of(std::uint64_t line) const;
    Slot insert(const PlacedBlock& line);
    void drop(Slot slot);

    /// Whether `claim` would take the line, or the right to write it, from another core.
    bool disturbs_others(unsigned core, Slot slot, bool writing) const {
        const State& state = states_[slot];
        const Cores others = state.sharers & ~only(core);
        return others != 0 && (writing || (state.dirty && std::has_single_bit(state.sharers)));
    }
    /// Brings a line into a core's L1, taking it from the others as need be. Returns the level that had to answer.
    Level claim(unsigned core, Slot slot, bool writing);
    void make_dirty(Slot slot) { states_[slot].dirty = true; }
    /// Its bytes are being written back, so the next store must be seen.
    void make_clean(Slot slot);

    bool may_read_directly(unsigned core, std::uint64_t line) const;
    bool may_write_directly(unsigned core, Slot slot) const;

    void for_each_dirty(const std::function<void(const PlacedBlock&)>& visit) const;
    /// Without telling anyone, as after a cut.
    void forget_all();

private:
    using Cores = std::uint16_t;
    struct State {
        Cores sharers = 0; ///< Whose L2 has it
        bool dirty = false;
        std::uint32_t place = 0; ///< Of its bytes, from one; zero until the slot is first used
    };
    struct Private {
        kit::TagArray l1, l2;
    };

    static Cores only(unsigned core) { return 1 << core; }
    std::uint64_t line_in(Slot slot) const { return *shared_.key_at(slot) * line_size; }
    void take_from(Slot slot, Cores cores);

    std::vector<Private> private_;
    kit::TagArray shared_;
    std::vector<State> states_;
    /// In the order of first use, so that a large cache which is little used touches little of the host's memory.
    std::vector<Slot> used_;
    std::unique_ptr<Block[]> blocks_;
    Revoke revoke_;
};

} // namespace coffer::memory
