#pragma once

#include "firmware/abi/ssd_media.h"
#include "models/ssd/geometry.hpp"
#include "models/ssd/nand_cells.hpp"

namespace coffer::bench {

/// The flash of a full drive, as the stock firmware leaves it at a shutdown after long use by uniform random writes.
///
/// Under greedy garbage collection every block passes down through each count of valid pages until it is taken, and
/// stays at a count for a time in inverse proportion to it. That gives each block its count. Permutations then say
/// which of its pages those are, and which logical pages they hold. So any page, of the map too, can be worked out when
/// it is read, and none is kept.
class SteadyState {
public:
    struct Contents {
        record own_record;
        std::uint64_t position; ///< The logical pages, in order, hold the words of a generator from here on
        std::shared_ptr<crypto::Xts> cipher;                   ///< Null if the drive does not encrypt
        std::vector<std::optional<std::uint32_t>> erases = {}; ///< For each block; none if it is bad
    };

    /// Replaces all that the cells hold. Returns the sequence of the next program.
    static std::uint64_t lay(const ssd::Geometry& geometry, const Contents& contents, ssd::NandCells& cells);

private:
    /// Of the numbers below a size.
    class Shuffle {
    public:
        Shuffle(std::uint64_t size, std::uint64_t key);
        std::uint64_t forward(std::uint64_t number) const;
        std::uint64_t back(std::uint64_t number) const;

    private:
        std::uint64_t size_, mask_, key_;
        unsigned half_;
    };
    /// Valid pages are ranked through the blocks, from the youngest to the oldest.
    struct Block {
        std::uint32_t number;
        std::uint32_t first_rank = 0;
    };

    SteadyState(const ssd::Geometry& geometry, Contents contents, ssd::Recipes& recipes);
    void share_out_valid_pages();

    std::uint32_t home_of(std::uint32_t segment) const {
        return leaf_segments_for(host_pages_) * SEGMENT_ENTRIES + segment;
    }
    std::uint32_t logical_at(std::uint32_t rank) const;
    /// The map's entry for a logical page.
    std::uint32_t entry_of(std::uint32_t logical) const;
    /// In the block of that age: which valid page lies at an index, if it is below the block's count.
    std::uint32_t nth_at(std::uint32_t age, std::uint32_t index) const;
    std::uint32_t index_of(std::uint32_t age, std::uint32_t nth) const;
    /// The logical page of which a page is a copy, and whether it is the valid one.
    std::pair<std::uint32_t, bool> held_at(std::uint32_t age, std::uint32_t index) const;
    void make(std::uint32_t page, ssd::NandPage& into, bool with_data) const;
    void make_data(std::uint32_t page, std::uint32_t logical, bool is_valid, ByteSpan data) const;

    const Contents contents_;
    ssd::Recipes& recipes_;
    const std::uint32_t pages_per_block_, host_pages_, segments_, valid_pages_;
    const Shuffle shuffle_;
    std::uint64_t stride_, inverse_stride_; ///< From one valid page of a block to the next
    std::vector<Block> by_age_;             ///< And one more, whose first rank is the number of valid pages
    std::vector<std::uint32_t> ages_;       ///< By block
    std::vector<std::uint32_t> age_near_;   ///< For each block's worth of ranks, the age at its first
};

} // namespace coffer::bench
