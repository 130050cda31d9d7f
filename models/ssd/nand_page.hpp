#pragma once

#include "firmware/abi/ssd.h"
#include "models/kit/units.hpp"

#include <algorithm>
#include <array>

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

    /// Each byte of a mark is one of these.
    static constexpr std::uint8_t erased = 0xff, programmed = 0x24, bad_block = 0;
    /// One of the mark's bytes may be wrong.
    static bool reads_as(std::uint32_t mark, std::uint8_t value) {
        return std::ranges::count(bytes_of(mark), value) >= 3;
    }

    /// All that follows the data.
    ByteSpan trailer() { return bytes_of(*this).subspan(SSD_PAGE_SIZE); }
    ByteView trailer() const { return bytes_of(*this).subspan(SSD_PAGE_SIZE); }

    /// Fills in the mark and the checks.
    void seal(bool with_data = true);
    ssd_job_status judge_data() const;
    /// Corrects the spare area if any one byte of it, or of its check, is wrong. False if it cannot.
    bool mend_spare();
    /// Of a page that fails its checks: whether it is as an interrupted program or erase leaves it, rather than
    /// damaged.
    bool is_torn() const;
    /// Whether the spare area is as marking the block bad leaves that of a page which was blank, or which was not.
    bool has_blank_spare() const;
    bool has_zero_spare() const;
};

} // namespace coffer::ssd
