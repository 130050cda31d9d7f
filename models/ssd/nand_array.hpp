#pragma once

#include "firmware/abi/ssd.h"
#include "models/kit/random.hpp"
#include "models/kit/sparse_store.hpp"

namespace coffer::ssd {

/// A page as the cells hold it. The two checks stand for the controller's error-correcting code, of which only the
/// verdict matters here: data that fail their check are beyond correction.
struct NandPage {
    std::array<std::uint8_t, SSD_PAGE_SIZE> data;
    /// Flag cells, which a program sets last and an erase clears first. In a bad block, those of its first two pages
    /// and of any other that is not blank are all zeros instead.
    std::uint32_t mark;
    std::uint32_t data_check;
    std::uint32_t spare_check;
    std::array<std::uint8_t, SSD_SPARE_SIZE> spare;

    /// Fills in the mark and the checks.
    void seal();
    ssd_job_status judge_data() const;
    /// Corrects the spare area if any one byte of it, or of its check, is wrong. False if it cannot.
    bool mend_spare();
    /// Of a page that fails its checks: whether it is as an interrupted program or erase leaves it, rather than
    /// damaged.
    bool is_torn() const;
};

/// What NAND cells do, with no notion of time: programming only clears bits, erasing sets a whole block's, and a
/// block's pages are programmed once each and in order.
class NandArray {
public:
    static kit::SparseStore::Layout layout(std::uint32_t pages) { return {pages, sizeof(NandPage), 0xff}; }

    NandArray(kit::SparseStore& cells, std::uint32_t pages_per_block, kit::Random& random)
        : cells_(cells), pages_per_block_(pages_per_block), random_(random) {}

    /// Copies the cells whatever the verdict. Without `with_data`, neither copies nor judges the data.
    ssd_job_status read(std::uint32_t page, NandPage& into, bool with_data) const;
    /// Has the host fetch what a `read` of the page will need. It changes nothing.
    void warm(std::uint32_t page) const;
    /// The first block from `block` on that has any programmed cell, or one beyond the array's last.
    std::uint32_t next_used_block(std::uint32_t block) const;
    bool is_marked_bad(std::uint32_t block) const;
    bool may_program(std::uint32_t page) const;

    void program(std::uint32_t page, const NandPage& content);
    void erase(std::uint32_t block);
    void mark_bad(std::uint32_t block);

    /// What an operation leaves if it fails or loses power: each cell has, or has not, got there.
    void spoil_program(std::uint32_t page, const NandPage& content);
    void spoil_erase(std::uint32_t block);

    /// Flips some bits of a page's data: in the cells, or as they were sensed.
    void decay(std::uint32_t page);
    void disturb(ByteSpan data);

private:
    /// Copies the page, and corrects the copy.
    ssd_job_status read_damaged(std::uint32_t page, NandPage& into) const;
    std::uint32_t mark_of(std::uint32_t page) const;
    /// Sets a random half of the page's cleared bits, and all of its flag cells.
    void fade(ByteSpan page);

    kit::SparseStore& cells_;
    std::uint32_t pages_per_block_;
    kit::Random& random_;
};

} // namespace coffer::ssd
