#pragma once

#include "models/kit/units.hpp"

#include <array>

namespace coffer::crypto {

/// 64 bytes: a cache line, a block of counters, eight MACs, or a tree node.
using Block = std::array<std::uint64_t, 8>;
inline constexpr std::uint64_t block_size = sizeof(Block);

inline bool is_blank(const Block& block) {
    std::uint64_t bits = 0;
    for (const std::uint64_t word : block)
        bits |= word;
    return bits == 0;
}

struct PlacedBlock {
    std::uint64_t address;
    Block block;
};

} // namespace coffer::crypto
