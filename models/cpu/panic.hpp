#pragma once

#include "firmware/abi/panic.h"
#include "models/cpu/hart.hpp"

namespace coffer::cpu {

/// What the firmware of a hart that has locked up gives as the reason, if it stopped on purpose: "task drain_task: its
/// stack overflowed". See firmware/abi/panic.h.
inline std::optional<std::string> panic_of(const Hart& hart) {
    constexpr unsigned reason_register = 10, task_register = 11, longest = 200;
    const Snapshot now = hart.core().snapshot();
    std::uint32_t mark = 0;
    hart.peek(now.pc + sizeof mark, bytes_of(mark), now.privilege);
    if (hart.core().last_trap().cause != Cause::breakpoint || mark != PANIC_MARK)
        return std::nullopt;

    std::string reason;
    for (char next = 0; reason.size() < longest &&
                        hart.peek(now.x[reason_register] + reason.size(), bytes_of(next), now.privilege) == 1 &&
                        next != '\0';)
        reason += next >= ' ' && next <= '~' ? next : '?';
    const std::uint64_t task = now.x[task_register];
    const ElfImage* const program = hart.program_at(task, now.privilege);
    const ElfImage::Symbol* const function = program != nullptr ? program->function_at(task) : nullptr;
    if (task == 0)
        return reason;
    return fmt::format("task {}: {}", function != nullptr ? function->name : fmt::format("{:#x}", task), reason);
}

} // namespace coffer::cpu
