#pragma once

#include <cstdint>

namespace coffer::cpu {

/// Bits `high` down to `low` of an encoding, moved so that the lowest lands at bit `to`.
constexpr std::uint32_t field(std::uint32_t bits, unsigned high, unsigned low, unsigned to = 0) {
    return (bits >> low & ((2U << (high - low)) - 1)) << to;
}

constexpr std::int64_t sign_extend(std::uint64_t value, unsigned width) {
    return static_cast<std::int64_t>(value << (64 - width)) >> (64 - width);
}

} // namespace coffer::cpu
