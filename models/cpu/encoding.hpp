#pragma once

#include "models/cpu/bits.hpp"

#include <cstdint>

/// Puts operands into the fixed bits of an instruction, by the base formats of the unprivileged specification.
namespace coffer::cpu::encode {

constexpr std::uint32_t r(std::uint32_t match, unsigned rd, unsigned rs1, unsigned rs2) {
    return match | rd << 7 | rs1 << 15 | rs2 << 20;
}

constexpr std::uint32_t i(std::uint32_t match, unsigned rd, unsigned rs1, std::uint32_t immediate) {
    return r(match, rd, rs1, 0) | field(immediate, 11, 0, 20);
}

constexpr std::uint32_t s(std::uint32_t match, unsigned rs1, unsigned rs2, std::uint32_t offset) {
    return r(match, 0, rs1, rs2) | field(offset, 11, 5, 25) | field(offset, 4, 0, 7);
}

constexpr std::uint32_t b(std::uint32_t match, unsigned rs1, unsigned rs2, std::uint32_t offset) {
    return r(match, 0, rs1, rs2) | field(offset, 12, 12, 31) | field(offset, 10, 5, 25) | field(offset, 4, 1, 8) |
           field(offset, 11, 11, 7);
}

constexpr std::uint32_t u(std::uint32_t match, unsigned rd, std::uint32_t immediate) {
    return r(match, rd, 0, 0) | field(immediate, 31, 12, 12);
}

constexpr std::uint32_t j(std::uint32_t match, unsigned rd, std::uint32_t offset) {
    return r(match, rd, 0, 0) | field(offset, 20, 20, 31) | field(offset, 10, 1, 21) | field(offset, 11, 11, 20) |
           field(offset, 19, 12, 12);
}

} // namespace coffer::cpu::encode
