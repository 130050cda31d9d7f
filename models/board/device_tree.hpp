#pragma once

#include "models/kit/units.hpp"

#include <vector>

namespace coffer::board {

struct Fittings {
    unsigned harts;
    Bytes memory;
    Bytes persistent_memory = {};
    bool pcie = true;
};

/// The flattened device tree of the host board.
std::vector<std::uint8_t> make_device_tree(const Fittings& board);

} // namespace coffer::board
