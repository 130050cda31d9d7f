#pragma once

#include "models/kit/units.hpp"

#include <vector>

namespace coffer::board {

/// The flattened device tree of the host board.
std::vector<std::uint8_t> make_device_tree(unsigned harts, Bytes memory);

} // namespace coffer::board
