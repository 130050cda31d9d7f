#include "models/ssd/nand_array.hpp"

#include "models/kit/checksum.hpp"

#include <bit>
#include <cstddef>
#include <functional>

namespace coffer::ssd {
namespace {

constexpr std::size_t mark_offset = offsetof(NandPage, mark);

// Each byte of a mark is one of these.
constexpr std::uint8_t erased = 0xff, programmed = 0x24, bad_block = 0;

/// One of its bytes may be wrong.
bool reads_as(std::uint32_t mark, std::uint8_t value) {
    return std::ranges::count(bytes_of(mark), value) >= 3;
}

double share_of_ones(ByteView cells) {
    std::size_t ones = 0;
    for (const std::uint8_t byte : cells)
        ones += std::popcount(byte);
    return static_cast<double>(ones) / static_cast<double>(8 * cells.size());
}

bool is_nearly_blank(ByteView cells) {
    constexpr std::size_t stray_bytes = 2;
    return std::ranges::count(cells, erased) + stray_bytes >= cells.size();
}

} // namespace

void NandPage::seal() {
    std::ranges::fill(bytes_of(mark), programmed);
    data_check = kit::checksum(data);
    spare_check = kit::checksum(spare);
}

ssd_job_status NandPage::judge_data() const {
    return kit::checksum(data) == data_check ? SSD_JOB_OK : SSD_JOB_BAD_DATA;
}

bool NandPage::mend_spare() {
    const std::uint32_t difference = kit::checksum(spare) ^ spare_check;
    if (difference >> (std::countr_zero(difference) & 24) <= UINT8_MAX)
        return true;
    for (std::uint8_t& byte : spare)
        for (unsigned tried = 0; tried <= UINT8_MAX; ++tried) // The last step brings it round to what it was.
            if (++byte; kit::checksum(spare) == spare_check)
                return true;
    return false;
}

/// A tear leaves the flag cells erased, and about half of the zeros of each area unprogrammed. The bounds are more than
/// six standard deviations from that.
bool NandPage::is_torn() const {
    return reads_as(mark, erased) && share_of_ones(data) > 0.45 && share_of_ones(spare) > 0.3 &&
           !is_nearly_blank(spare) && judge_data() != SSD_JOB_OK;
}

ssd_job_status NandArray::read(std::uint32_t page, NandPage& into, bool with_data) const {
    const std::size_t from = with_data ? 0 : mark_offset;
    cells_.read(std::uint64_t{page} * sizeof into + from, bytes_of(into).subspan(from));
    if (is_marked_bad(page / pages_per_block_))
        return SSD_JOB_BAD_BLOCK;
    if (cells_.find(page).empty())
        return SSD_JOB_BLANK;
    if (kit::checksum(into.spare) != into.spare_check)
        return read_damaged(page, into);
    return with_data ? into.judge_data() : SSD_JOB_OK;
}

void NandArray::warm(std::uint32_t page) const {
    constexpr std::size_t line = 64;
    const ByteView cells = cells_.find(page);
    for (std::size_t offset = 0; offset < cells.size(); offset += line)
        __builtin_prefetch(&cells[offset], 0, 2);
    cells_.warm(std::uint64_t{page - page % pages_per_block_} * sizeof(NandPage) + mark_offset,
                kit::SparseStore::Warm::bytes);
}

/// Only beside sound data, so that a torn page is never corrected into one that was not written.
ssd_job_status NandArray::read_damaged(std::uint32_t page, NandPage& into) const {
    cells_.read(std::uint64_t{page} * sizeof into, bytes_of(into));
    if (into.judge_data() == SSD_JOB_OK && into.mend_spare())
        return SSD_JOB_OK;
    return into.is_torn() ? SSD_JOB_BAD_SPARE : SSD_JOB_DAMAGED;
}

std::uint32_t NandArray::next_used_block(std::uint32_t block) const {
    return cells_.next_present(std::uint64_t{block} * pages_per_block_) / pages_per_block_;
}

std::uint32_t NandArray::mark_of(std::uint32_t page) const {
    std::uint32_t mark = 0;
    cells_.read(std::uint64_t{page} * sizeof(NandPage) + mark_offset, bytes_of(mark));
    return mark;
}

/// Damage must not hide a block that is in use. So no page may say that it was programmed, and a mark in the first page
/// alone counts only if the rest of that page is as marking would have left it.
bool NandArray::is_marked_bad(std::uint32_t block) const {
    const std::uint32_t first = block * pages_per_block_;
    if (!reads_as(mark_of(first), bad_block))
        return false;
    for (std::uint32_t page = first + 1; page < first + pages_per_block_ && !cells_.find(page).empty(); ++page)
        if (reads_as(mark_of(page), programmed))
            return false;
    const ByteView spare = cells_.find(first).last(SSD_SPARE_SIZE);
    return reads_as(mark_of(first + 1), bad_block) ||
           (cells_.find(first + 1).empty() ? is_nearly_blank(spare) : share_of_ones(spare) > 0);
}

bool NandArray::may_program(std::uint32_t page) const {
    return cells_.find(page).empty() && (page % pages_per_block_ == 0 || !cells_.find(page - 1).empty()) &&
           !is_marked_bad(page / pages_per_block_);
}

void NandArray::program(std::uint32_t page, const NandPage& content) {
    cells_.write(std::uint64_t{page} * sizeof content, bytes_of(content));
}

void NandArray::erase(std::uint32_t block) {
    for (std::uint32_t page = 0; page < pages_per_block_; ++page)
        cells_.discard(block * pages_per_block_ + page);
}

void NandArray::mark_bad(std::uint32_t block) {
    const std::uint32_t first = block * pages_per_block_;
    for (std::uint32_t page = first; page < first + pages_per_block_; ++page)
        if (page < first + 2 || !cells_.find(page).empty())
            std::ranges::fill(cells_.touch(page).subspan(mark_offset, sizeof(NandPage::mark)), bad_block);
}

void NandArray::spoil_program(std::uint32_t page, const NandPage& content) {
    program(page, content);
    fade(cells_.touch(page));
}

void NandArray::spoil_erase(std::uint32_t block) {
    for (std::uint32_t page = block * pages_per_block_; page < (block + 1) * pages_per_block_; ++page)
        if (NandPage found;
            !cells_.find(page).empty() && random_.below(2) == 0 && read(page, found, false) != SSD_JOB_BAD_SPARE)
            fade(cells_.touch(page));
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
    std::ranges::fill(bytes_of(noise.mark), erased);
    std::ranges::transform(page, bytes_of(noise), page.begin(), std::bit_or<std::uint8_t>());
}

} // namespace coffer::ssd
