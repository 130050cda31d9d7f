#pragma once

#include "platform/workload/workload.hpp"

namespace coffer::workload {

struct DeviceUse {
    std::size_t device;          ///< Numbered from 0 without holes, in any order
    std::vector<Extent> extents; ///< Sorted and merged
};

/// Where the blocks of a trace's devices lie on the drive.
///
/// Devices go end to end, and the first keeps its addresses. If that is too long, the longest gaps are cut to the
/// greatest common length that fits, so that scattered requests stay as scattered as the drive allows. Everything
/// moves by whole 4 KiB pages, which keeps order, overlap, contiguity and alignment.
class Placement {
public:
    /// Throws kit::InputError if the devices cannot fit even without gaps.
    Placement(const std::vector<DeviceUse>& devices, std::uint64_t drive_blocks);

    /// The drive's address for the start of `extent`. None if it strays outside what was laid out.
    std::optional<std::uint64_t> place(std::size_t device, Extent extent) const;

    /// The blocks left of each gap that was cut. None if nothing was.
    std::optional<std::uint64_t> gap_limit() const { return gap_limit_; }

private:
    /// A stretch of a device that moves as one.
    struct Segment {
        Extent from;
        std::uint64_t to;
    };

    std::vector<std::vector<Segment>> segments_;
    std::optional<std::uint64_t> gap_limit_;
};

} // namespace coffer::workload
