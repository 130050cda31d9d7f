#pragma once

#include "platform/bench/bench.hpp"
#include "platform/script/value.hpp"

// What the calls for blocks and those for raw commands check alike.
namespace coffer::script {

inline unsigned hart_from(Options& options, const bench::Bench& bench) {
    const auto hart = options.get<unsigned>("hart", 0);
    if (hart >= bench.machine.host.harts.size())
        throw kit::InputError("there is no hart {}; raise host.harts", hart);
    return hart;
}

inline unsigned drive_from(Options& options, const bench::Bench& bench) {
    const auto drive = options.get<unsigned>("drive", 0);
    if (drive >= bench.machine.drives.size())
        throw kit::InputError("there is no drive {}; they are counted from 0, so raise ssd.count", drive);
    return drive;
}

/// A script counts in the logical blocks of its namespace, which have 2 to the power of `shift` sectors.
inline std::uint64_t blocks_in(std::size_t bytes, unsigned shift) {
    const std::size_t size = std::size_t{NVME_BLOCK_SIZE} << shift;
    if (bytes == 0 || bytes % size != 0)
        throw kit::InputError("the data is {} bytes long; make it a whole number of {}-byte blocks", bytes, size);
    return bytes / size;
}

} // namespace coffer::script
