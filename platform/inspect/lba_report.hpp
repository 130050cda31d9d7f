#pragma once

#include "platform/inspect/drive_report.hpp"

namespace coffer::inspect {

/// As the drive numbers it.
struct Lba {
    std::uint64_t nsid, number;
};

/// What stands between the host's software and the drive.
struct Layers {
    bool dshield;
    std::string block_layer;
    std::uint64_t host_blocks; ///< That the host sees of a new drive's namespaces; zero if it is not known
};

/// Each copy of an LBA on flash and in the buffer, oldest first, and which of them a read gives.
std::string describe_lba(const DriveReport& report, Lba lba, const Layers& layers);

} // namespace coffer::inspect
