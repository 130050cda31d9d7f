#pragma once

#include "models/kit/payload.hpp"
#include "models/memory/lines.hpp"

#include <bitset>

namespace coffer::memory {

/// On a transaction of whole sectors within one page: they are, or may stay, as another engine encrypted them.
///
/// A write stores them as they come, each with its descriptor. A read gives a sector as it is stored if it has that
/// very descriptor, and as plaintext otherwise.
struct Foreign : kit::Extension<Foreign> {
    static constexpr std::size_t sector_size = 512, lines_per_sector = sector_size / line_size;
    /// All that is needed to verify and decrypt a sector. Only the other engine knows how.
    using Descriptor = std::array<std::uint64_t, 4>;
    /// Decrypts in place. False if the sector does not verify.
    using Opener = std::function<bool(const Descriptor&, ByteSpan sector)>;

    std::array<Descriptor, page_size / sector_size> descriptors{}; ///< From the transaction's first sector on
    std::bitset<page_size / sector_size> as_stored;                ///< Set by a read
};

} // namespace coffer::memory
