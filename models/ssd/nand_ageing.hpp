#pragma once

#include "models/kit/medium.hpp"
#include "models/ssd/geometry.hpp"

namespace coffer::ssd {

/// What use and time do to the cells of each block: they wear out, and make ever more raw bit errors. These are
/// properties of the silicon, which the firmware cannot read.
class NandAgeing : kit::PowerClient {
public:
    NandAgeing(const kit::Device& flash, const Geometry& geometry);

    kit::Number endurance, cache_endurance, ecc_bits;
    kit::Param<double> errors_when_new, errors_by_wear, errors_by_retention, errors_by_disturbance;

    std::uint32_t wear_of(std::uint32_t block) const { return part_of<std::uint32_t>(entry(wear_, block, 4)); }
    /// The first block from this one on whose wear has ever been counted, roughly, or else one beyond the last.
    std::uint64_t next_worn(std::uint32_t block) const;
    /// False if the block does not survive it.
    bool note_erase(std::uint32_t block);
    void note_program(std::uint32_t page);
    /// Counts a sensing, which disturbs the rest of its block.
    void note_sensing(std::uint32_t block);
    /// How many bits of a page are now sensed wrongly. A page that is weak stays so until its block is erased.
    std::uint32_t errors_in(std::uint32_t page) const;

    /// Lets the charge leak as it would in so many days, with the power on or off.
    void bake(double days);

private:
    struct History {
        std::uint64_t programmed_at; ///< Of its first page, in seconds of the drive's life
        std::uint64_t sensings;
    };
    static constexpr std::uint32_t per_chunk = 1024;

    static ByteView entry(const kit::SparseStore& table, std::uint32_t index, std::size_t size);
    History history_of(std::uint32_t block) const { return part_of<History>(entry(history_, block, sizeof(History))); }
    void set_history(std::uint32_t block, History history);
    /// It is kept as the history of the block after the last.
    std::uint64_t seconds_lived() const;
    void add_to_life(std::uint64_t seconds);
    std::uint64_t seconds_on() const;
    void power_on() override { on_since_ = kit::now(); }
    void power_off() override;

    const Geometry& geometry_;
    kit::Medium wear_, history_;
    /// When each program was made that came long after its block's first. An entry that is older than that is stale.
    kit::Medium late_programs_;
    std::optional<Time> on_since_;
};

} // namespace coffer::ssd
