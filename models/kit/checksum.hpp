#pragma once

#include "models/kit/units.hpp"

namespace coffer::kit {

/// CRC-32C, for finding accidents. It is no defence against an attacker, who can work it out again.
std::uint32_t checksum(ByteView bytes);

} // namespace coffer::kit
