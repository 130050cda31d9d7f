#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace coffer::machines {

/// What a boot loader leaves in RAM for the host's firmware to start. Any part may be empty.
struct BootFiles {
    std::vector<std::uint8_t> kernel;
    std::uint64_t kernel_extent = 0; ///< In memory, with the zeros that its file leaves out
    std::vector<std::uint8_t> initrd;
    std::string command_line;

    /// By the device tree.
    struct Offers {
        bool aia = false;    ///< The APLIC and the IMSICs, in place of the PLIC
        bool virtio = false; ///< The root disk, the shared folder and the channels
        bool dax = false;    ///< Only as much persistent memory as a kernel with direct access can keep track of
    } offers;
};

} // namespace coffer::machines
