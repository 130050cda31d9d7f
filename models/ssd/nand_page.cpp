#include "models/ssd/nand_page.hpp"

#include "models/kit/checksum.hpp"

#include <bit>

namespace coffer::ssd {
namespace {

double share_of_ones(ByteView cells) {
    std::size_t ones = 0;
    for (const std::uint8_t byte : cells)
        ones += std::popcount(byte);
    return static_cast<double>(ones) / static_cast<double>(8 * cells.size());
}

} // namespace

void NandPage::seal(bool with_data) {
    std::ranges::fill(bytes_of(mark), programmed);
    data_check = with_data ? kit::checksum(data) : 0;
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
    return reads_as(mark, erased) && share_of_ones(data) > 0.45 && share_of_ones(spare) > 0.3 && !has_blank_spare() &&
           judge_data() != SSD_JOB_OK;
}

bool NandPage::has_blank_spare() const {
    constexpr std::size_t stray_bytes = 2;
    return std::ranges::count(spare, erased) + stray_bytes >= spare.size();
}

bool NandPage::has_zero_spare() const {
    return share_of_ones(spare) == 0;
}

} // namespace coffer::ssd
