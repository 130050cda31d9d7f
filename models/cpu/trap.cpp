#include "models/cpu/trap.hpp"

#include <fmt/core.h>

namespace coffer::cpu {

std::string describe(const Trap& trap) {
    const auto at_address = [&](const char* what) { return fmt::format("{} at address {:#x}", what, trap.value); };
    switch (trap.cause) {
    case Cause::fetch_fault:
        return at_address("instruction access fault");
    case Cause::illegal_instruction:
        return fmt::format("illegal instruction {:#x}", trap.value);
    case Cause::breakpoint:
        return "breakpoint (ebreak)";
    case Cause::load_misaligned:
        return at_address("misaligned load");
    case Cause::load_fault:
        return at_address("load access fault");
    case Cause::store_misaligned:
        return at_address("misaligned store");
    case Cause::store_fault:
        return at_address("store access fault");
    case Cause::environment_call:
        return "environment call (ecall)";
    case Cause::software_interrupt:
        return "software interrupt";
    case Cause::timer_interrupt:
        return "timer interrupt";
    case Cause::external_interrupt:
        return "external interrupt";
    }
    return "no trap";
}

} // namespace coffer::cpu
