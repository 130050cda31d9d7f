#pragma once

#include "platform/workload/workload.hpp"

namespace coffer::workload {

/// The blocks that a sequence of requests touches, and which of them it reads before it writes or trims them.
///
/// It keeps a stack of sorted levels, each under half the size of the one below, in which the older level wins. So
/// memory follows the number of extents, and a request costs amortised logarithmic time in sequential passes.
class Footprint {
public:
    enum class FirstUse : bool { write, read };

    void add(Extent extent, FirstUse use);
    void add(const Request& request);

    /// Sorted and merged.
    std::vector<Extent> touched();
    std::vector<Extent> read_first();

    /// How many blocks are touched.
    std::uint64_t blocks();

private:
    struct Run {
        std::uint64_t begin;
        std::uint64_t end : 63;
        FirstUse use : 1;
    };

    void merge_top_levels();
    const std::vector<Run>& single_level();
    std::vector<Extent> extents(bool with_writes);

    std::vector<Run> runs_;           ///< The levels end to end, oldest first
    std::vector<std::size_t> levels_; ///< Where each starts
    std::vector<Run> merged_;         ///< Kept for its capacity
};

/// Appends to a sorted list, joining `extent` to the last one if they meet or overlap.
void append_merged(std::vector<Extent>& extents, Extent extent);

} // namespace coffer::workload
