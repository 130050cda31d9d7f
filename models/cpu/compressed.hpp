#pragma once

#include <cstdint>

namespace coffer::cpu {

/// The 32-bit instruction that a compressed one stands for, or zero (which is illegal) if it stands for none.
std::uint32_t expand(std::uint16_t bits);

} // namespace coffer::cpu
