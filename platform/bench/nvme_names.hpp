#pragma once

#include <cstdint>
#include <string>

namespace coffer::bench {

/// "LBA Out of Range (0x080)"
std::string describe_status(std::uint16_t status);

struct Opcode {
    std::uint8_t value;
    bool admin;
};
/// "read", "identify" and so on. Throws InputError for any other name.
Opcode opcode_named(std::string_view name);

} // namespace coffer::bench
