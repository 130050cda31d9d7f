#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace coffer::workload {

/// The pages that a memory trace touches, laid end to end in order of address. It takes memory for each distinct
/// page, not for each request.
class PagePacking {
public:
    static constexpr std::uint64_t page_bytes = 4096;

    void add(std::uint64_t address, std::uint64_t bytes);
    /// Call after the last `add`.
    void finish() { merge(); }

    /// How many there are. Until `finish`, at least how many.
    std::uint64_t pages() const { return sorted_; }

    /// None if its page was never added.
    std::optional<std::uint64_t> place(std::uint64_t address) const;

private:
    void merge();

    std::vector<std::uint64_t> pages_;
    std::size_t sorted_ = 0; ///< So many at the front are in order and distinct
};

} // namespace coffer::workload
