#pragma once

#include <string>

namespace coffer::debug::gdb {

/// The numbers that GDB gives to a RISC-V hart's registers, after x0 to x31.
namespace registers {
constexpr unsigned pc = 32, first_float = 33, first_csr = 65, privilege = first_csr + 4096;
}

/// target.xml, which tells GDB what registers there are. It is given all of them as 64 bits.
const std::string& target_description();

} // namespace coffer::debug::gdb
