#pragma once

#include <cstdint>
#include <string>

namespace coffer::cpu {

/// Numbered as in mip. The first has no input line: only software raises it.
enum class Interrupt {
    supervisor_software = 1,
    supervisor_timer = 5,
    software = 3,
    timer = 7,
    supervisor_external = 9,
    external = 11,
};

constexpr std::uint64_t interrupt_flag = std::uint64_t{1} << 63;

/// The values of mcause and scause.
enum class Cause : std::uint64_t {
    fetch_fault = 1,
    illegal_instruction = 2,
    breakpoint = 3,
    load_misaligned = 4,
    load_fault = 5,
    store_misaligned = 6,
    store_fault = 7,
    user_call = 8,
    supervisor_call = 9,
    machine_call = 11,
    fetch_page_fault = 12,
    load_page_fault = 13,
    store_page_fault = 15,
    supervisor_software_interrupt = interrupt_flag | 1,
    software_interrupt = interrupt_flag | 3,
    supervisor_timer_interrupt = interrupt_flag | 5,
    timer_interrupt = interrupt_flag | 7,
    supervisor_external_interrupt = interrupt_flag | 9,
    external_interrupt = interrupt_flag | 11,
};

/// What a trap leaves in mcause, mepc and mtval, or in the supervisor's three.
struct Trap {
    Cause cause{};
    std::uint64_t pc = 0;
    std::uint64_t value = 0;

    bool operator==(const Trap&) const = default;
};

/// Such as "load access fault at address 0x0". The pc is left to the caller, who may know its symbol.
std::string describe(const Trap& trap);

} // namespace coffer::cpu
