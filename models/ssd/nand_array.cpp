#include "models/ssd/nand_array.hpp"

#include "models/kit/checksum.hpp"

#include <cstddef>
#include <functional>

namespace coffer::ssd {

ssd_job_status NandArray::read(std::uint32_t page, NandPage& into, bool with_data) const {
    cells_.load(page, into, with_data);
    if (is_marked_bad(page / pages_per_block_))
        return SSD_JOB_BAD_BLOCK;
    if (kit::checksum(into.spare) != into.spare_check)
        return cells_.has(page) ? read_damaged(page, into) : SSD_JOB_BLANK;
    return with_data ? into.judge_data() : SSD_JOB_OK;
}

/// Only beside sound data, so that a torn page is never corrected into one that was not written.
ssd_job_status NandArray::read_damaged(std::uint32_t page, NandPage& into) const {
    cells_.load(page, into);
    if (into.judge_data() == SSD_JOB_OK && into.mend_spare())
        return SSD_JOB_OK;
    return into.is_torn() ? SSD_JOB_BAD_SPARE : SSD_JOB_DAMAGED;
}

std::uint32_t NandArray::next_used_block(std::uint32_t block) const {
    return cells_.next_present(std::uint64_t{block} * pages_per_block_) / pages_per_block_;
}

/// Damage must not hide a block that is in use. So no page may say that it was programmed, and a mark in the first page
/// alone counts only if the rest of that page is as marking would have left it.
bool NandArray::is_marked_bad(std::uint32_t block) const {
    const auto is_marked = [this](std::uint32_t page, std::uint8_t value) {
        return NandPage::reads_as(cells_.mark_of(page), value);
    };
    const std::uint32_t first = block * pages_per_block_;
    if (!is_marked(first, NandPage::bad_block))
        return false;
    for (std::uint32_t page = first + 1; page < first + pages_per_block_ && cells_.has(page); ++page)
        if (is_marked(page, NandPage::programmed))
            return false;
    NandPage found;
    cells_.load(first, found, false);
    return is_marked(first + 1, NandPage::bad_block) ||
           (cells_.has(first + 1) ? !found.has_zero_spare() : found.has_blank_spare());
}

bool NandArray::may_program(std::uint32_t page) const {
    const std::uint32_t block = page / pages_per_block_, within = page % pages_per_block_;
    const std::uint32_t word_line = geometry_.word_line_in(block);
    const bool follows = within == 0 || cells_.has(page - (within % word_line == 0 ? word_line : 1));
    return within < geometry_.pages_in(block) && within % geometry_.pages_per_program() == 0 && follows &&
           !cells_.has(page) && !is_marked_bad(block);
}

void NandArray::mark_bad(std::uint32_t block) {
    const std::uint32_t first = block * pages_per_block_;
    for (std::uint32_t page = first; page < first + pages_per_block_; ++page) {
        if (cells_.has(page))
            std::ranges::fill(cells_.touch(page).first(SSD_PAGE_SIZE), 0);
        if (page < first + 2 || cells_.has(page))
            std::ranges::fill(cells_.touch(page).subspan(offsetof(NandPage, mark), sizeof(NandPage::mark)),
                              NandPage::bad_block);
    }
}

std::uint32_t NandArray::programs_to_mark(std::uint32_t block) const {
    std::uint32_t count = 1;
    const std::uint32_t first = block * pages_per_block_, step = geometry_.pages_per_program();
    for (std::uint32_t page = first + step; page < first + pages_per_block_; page += step)
        count += cells_.has(page);
    return count;
}

void NandArray::spoil_program(std::uint32_t page, const NandPage& content) {
    cells_.store(page, content);
    fade(cells_.touch(page));
}

void NandArray::spoil_erase(std::uint32_t block) {
    for (std::uint32_t page = block * pages_per_block_; page < (block + 1) * pages_per_block_; ++page)
        if (NandPage found; cells_.has(page) && random_.below(2) == 0 && read(page, found, false) != SSD_JOB_BAD_SPARE)
            fade(cells_.touch(page));
}

void NandArray::spoil_paired_pages(std::uint32_t page, bool surely) {
    const std::uint32_t step = geometry_.pages_per_program();
    const std::uint32_t earlier = page % pages_per_block_ % geometry_.word_line_in(page / pages_per_block_) / step;
    for (std::uint32_t back = 1; back <= earlier; ++back) {
        if (!(surely && back == 1) && random_.below(2) == 0)
            continue;
        for (std::uint32_t index = 0; index < geometry_.pages_per_nand_page(); ++index) {
            const ByteSpan cells = cells_.touch(page - back * step + index);
            disturb(cells.first(SSD_PAGE_SIZE));
            disturb(cells.last(SSD_SPARE_SIZE));
        }
    }
}

void NandArray::decay(std::uint32_t page) {
    disturb(cells_.touch(page).first(SSD_PAGE_SIZE));
}

void NandArray::disturb(ByteSpan data) {
    constexpr std::size_t stretch = 32;
    for (std::size_t first = 0; first < data.size(); first += stretch)
        data[first + random_.below(stretch)] ^= 1 << random_.below(8);
}

void NandArray::fade(ByteSpan page) {
    NandPage noise;
    random_.fill(bytes_of(noise));
    std::ranges::fill(bytes_of(noise.mark), NandPage::erased);
    std::ranges::transform(page, bytes_of(noise), page.begin(), std::bit_or<std::uint8_t>());
}

} // namespace coffer::ssd
