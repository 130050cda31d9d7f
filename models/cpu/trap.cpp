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
    case Cause::user_call:
        return "environment call (ecall) from user mode";
    case Cause::supervisor_call:
        return "environment call (ecall) from supervisor mode";
    case Cause::machine_call:
        return "environment call (ecall)";
    case Cause::fetch_page_fault:
        return at_address("instruction page fault");
    case Cause::load_page_fault:
        return at_address("load page fault");
    case Cause::store_page_fault:
        return at_address("store page fault");
    case Cause::supervisor_software_interrupt:
        return "supervisor software interrupt";
    case Cause::supervisor_timer_interrupt:
        return "supervisor timer interrupt";
    case Cause::supervisor_external_interrupt:
        return "supervisor external interrupt";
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
