#pragma once

#include "firmware/abi/ssd.h"
#include "models/kit/parameter.hpp"

namespace coffer::ssd {

/// The shape of the flash, and the share of it that the firmware is told to keep for itself. A shape in which
/// garbage collection could not make progress is an InputError.
///
/// Pages are of 4 KiB, as the firmware counts them. Within a block they go by word line, then by the bit of the cell,
/// then by plane if it is a superblock, and last within the NAND page.
class Geometry {
public:
    static constexpr Bytes max_capacity = 16000_GiB;

    enum class Cell { slc, mlc, tlc, qlc };
    enum class PlaneRule { any_page, same_page };

    explicit Geometry(const kit::Scope& drive);

    kit::Param<Bytes> capacity, nand_page_size;
    kit::Choice<Cell> cell;
    kit::Choice<PlaneRule> plane_rule;
    kit::Number channels, dies_per_channel, planes_per_die, nand_pages_per_block, factory_bad_blocks, namespaces,
        spare_nsids, streams;
    kit::Param<double> spare, keep_free, slc_cache;

    std::uint32_t dies() const { return *channels * *dies_per_channel; }
    std::uint32_t planes_per_block() const { return *plane_rule == PlaneRule::same_page ? *planes_per_die : 1; }
    /// Those that a superblock spans count as one.
    std::uint32_t planes() const { return dies() * *planes_per_die / planes_per_block(); }
    std::uint32_t blocks_per_plane() const { return blocks_per_plane_; }
    std::uint32_t blocks() const { return planes() * blocks_per_plane(); }
    std::uint32_t pages() const { return blocks() * pages_per_block(); }

    std::uint32_t bits_per_cell() const { return static_cast<std::uint32_t>(*cell) + 1; }
    std::uint32_t pages_per_nand_page() const { return nand_page_size->count / SSD_PAGE_SIZE; }
    std::uint32_t pages_per_program() const { return pages_per_nand_page() * planes_per_block(); }
    std::uint32_t pages_per_word_line() const { return pages_per_program() * bits_per_cell(); }
    std::uint32_t pages_per_block() const { return pages_per_program() * *nand_pages_per_block; }

    std::uint32_t plane_of(std::uint32_t block) const { return block / blocks_per_plane(); }

    /// The first blocks of each plane are the pseudo-SLC cache. One has as many word lines as any other block.
    std::uint32_t cache_blocks() const { return budget_.cache_blocks; }
    bool is_cache(std::uint32_t block) const {
        return cache_blocks() > 0 && block % blocks_per_plane() < cache_blocks();
    }
    std::uint32_t bits_in(std::uint32_t block) const { return is_cache(block) ? 1 : bits_per_cell(); }
    std::uint32_t word_line_in(std::uint32_t block) const { return pages_per_program() * bits_in(block); }
    std::uint32_t pages_in(std::uint32_t block) const { return pages_per_block() / bits_per_cell() * bits_in(block); }

    struct Place {
        std::uint32_t block;
        std::uint32_t die, plane; ///< The second is counted within the die
        std::uint32_t nand_page;  ///< Within its block in that plane
    };
    Place place_of(std::uint32_t page) const;

    std::uint32_t pages_per_namespace() const { return budget_.pages_per_namespace; }
    std::uint64_t sectors_per_namespace() const { return std::uint64_t{pages_per_namespace()} * SSD_SECTORS_PER_PAGE; }

    /// How many open blocks a stream writes side by side: one a plane, or as many as a small drive can spare.
    std::uint32_t lanes() const { return budget_.lanes; }
    /// Blocks to keep free: at least one to follow each open block and one for each garbage collector, so that none
    /// waits for another.
    std::uint32_t free_blocks() const { return budget_.free_blocks; }
    /// What the firmware's tables need.
    Bytes dram_size() const;

private:
    struct Budget {
        std::uint32_t pages_per_namespace, cache_blocks, lanes, free_blocks;
        bool fits;
    };

    void check_nand(const kit::Scope& drive) const;
    /// How a drive of this shape would share out so many blocks in each plane.
    Budget budget_for(std::int64_t rows) const;
    /// The bytes of one block in every plane.
    std::uint64_t row_size() const { return std::uint64_t{planes()} * pages_per_block() * SSD_PAGE_SIZE; }

    std::uint32_t blocks_per_plane_ = capacity->count / row_size();
    Budget budget_{};
};

} // namespace coffer::ssd
