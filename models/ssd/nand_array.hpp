#pragma once

#include "models/kit/random.hpp"
#include "models/ssd/geometry.hpp"
#include "models/ssd/nand_cells.hpp"

namespace coffer::ssd {

/// What NAND cells do, with no notion of time: programming only clears bits, erasing sets a whole block's, and a
/// block's pages are programmed once each and in order.
class NandArray {
public:
    NandArray(NandCells& cells, const Geometry& geometry, kit::Random& random)
        : cells_(cells), geometry_(geometry), pages_per_block_(geometry.pages_per_block()), random_(random) {}

    /// Copies the cells whatever the verdict. Without `with_data`, neither copies nor judges the data.
    ssd_job_status read(std::uint32_t page, NandPage& into, bool with_data) const;
    /// The first block from `block` on that has any programmed cell, or one beyond the array's last.
    std::uint32_t next_used_block(std::uint32_t block) const;
    bool is_marked_bad(std::uint32_t block) const;
    /// Whether a program may begin at this page. It may leave out the rest of the word line before.
    bool may_program(std::uint32_t page) const;

    /// It also programs every cell of data that is left in the block, which no erase will reach again.
    void mark_bad(std::uint32_t block);
    std::uint32_t programs_to_mark(std::uint32_t block) const;

    /// What an operation leaves if it fails or loses power: each cell has, or has not, got there.
    void spoil_program(std::uint32_t page, const NandPage& content);
    void spoil_erase(std::uint32_t block);
    /// Such a program has moved the charge of cells that also hold earlier pages of its word line. Given the first page
    /// of its NAND page, this damages each of those in that plane with even odds, and the last for sure if asked.
    void spoil_paired_pages(std::uint32_t page, bool surely);

    /// Flips some bits of a page's data: in the cells, or as they were sensed.
    void decay(std::uint32_t page);
    void disturb(ByteSpan data);

private:
    /// Copies the page, and corrects the copy.
    ssd_job_status read_damaged(std::uint32_t page, NandPage& into) const;
    /// Sets a random half of the page's cleared bits, and all of its flag cells.
    void fade(ByteSpan page);

    NandCells& cells_;
    const Geometry& geometry_;
    std::uint32_t pages_per_block_;
    kit::Random& random_;
};

} // namespace coffer::ssd
