#pragma once

#include "models/kit/units.hpp"

#include <vector>

namespace coffer::machines {

/// A device with one block of registers and at most one interrupt, which is level-sensitive.
struct DeviceNode {
    std::string name, compatible;
    std::uint64_t base, size;
    unsigned interrupt = 0; ///< Zero for none
};

struct BoardConfiguration {
    unsigned harts;
    Bytes memory;
    Bytes persistent_memory = {};
    bool pcie = true;
    std::string_view command_line = {};
    std::uint64_t initrd_start = 0, initrd_end = 0;
    ByteView random_seed = {}; ///< Entropy for the kernel's generator
    bool aia = false;          ///< The APLIC and the IMSICs, in place of the PLIC
    std::vector<DeviceNode> devices = {};
};

/// The flattened device tree of the host board.
std::vector<std::uint8_t> make_device_tree(const BoardConfiguration& board);

} // namespace coffer::machines
