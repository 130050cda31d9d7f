#include "platform/workload/page_packing.hpp"

#include <algorithm>

namespace coffer::workload {

void PagePacking::add(std::uint64_t address, std::uint64_t bytes) {
    for (std::uint64_t page = address / page_bytes; page <= (address + (bytes - 1)) / page_bytes; ++page)
        if (pages_.empty() || pages_.back() != page)
            pages_.push_back(page);
    // Batches that grow with the list keep the cost of merging constant for each request.
    constexpr std::size_t least_batch = 1024;
    if (pages_.size() - sorted_ >= std::max(sorted_ / 4, least_batch))
        merge();
}

void PagePacking::merge() {
    const auto batch = pages_.begin() + static_cast<std::ptrdiff_t>(sorted_);
    std::sort(batch, pages_.end());
    std::inplace_merge(pages_.begin(), batch, pages_.end());
    pages_.erase(std::unique(pages_.begin(), pages_.end()), pages_.end());
    sorted_ = pages_.size();
}

std::optional<std::uint64_t> PagePacking::place(std::uint64_t address) const {
    const auto page = std::lower_bound(pages_.begin(), pages_.end(), address / page_bytes);
    if (page == pages_.end() || *page != address / page_bytes)
        return std::nullopt;
    return static_cast<std::uint64_t>(page - pages_.begin()) * page_bytes + address % page_bytes;
}

} // namespace coffer::workload
