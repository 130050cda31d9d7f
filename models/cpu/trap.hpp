#pragma once

#include <cstdint>
#include <string>

namespace coffer::cpu {

/// A core's interrupt inputs, numbered as in mip.
enum class Interrupt { software = 3, timer = 7, external = 11 };

constexpr std::uint64_t interrupt_flag = std::uint64_t{1} << 63;

/// The values of mcause.
enum class Cause : std::uint64_t {
    fetch_fault = 1,
    illegal_instruction = 2,
    breakpoint = 3,
    load_misaligned = 4,
    load_fault = 5,
    store_misaligned = 6,
    store_fault = 7,
    environment_call = 11,
    software_interrupt = interrupt_flag | 3,
    timer_interrupt = interrupt_flag | 7,
    external_interrupt = interrupt_flag | 11,
};

/// What a trap leaves in mcause, mepc and mtval.
struct Trap {
    Cause cause{};
    std::uint64_t pc = 0;
    std::uint64_t value = 0;

    bool operator==(const Trap&) const = default;
};

/// Such as "load access fault at address 0x0". The pc is left to the caller, who may know its symbol.
std::string describe(const Trap& trap);

} // namespace coffer::cpu
