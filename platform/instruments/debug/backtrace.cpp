#include "platform/instruments/debug/backtrace.hpp"

#include "models/cpu/hart.hpp"
#include "platform/instruments/debug/debug_info.hpp"

namespace coffer::debug {
namespace {

/// One walk up a stack. It believes nothing that it finds there: the firmware has just gone wrong.
class Walk {
public:
    Walk(const cpu::Hart& hart, const cpu::Snapshot& start) : hart_(hart), frame_(start) {
        constexpr unsigned deepest = 32;
        do
            describe();
        while (ascend() && depth_ < deepest);
        if (depth_ >= deepest)
            text += "\n    ...";
    }

    std::string text;

private:
    static constexpr unsigned return_address = 1;

    /// A return address may lie in the next line, or the next function.
    std::uint64_t address() const { return frame_.pc - (has_called_ ? 1 : 0); }
    const cpu::ElfImage* program() const { return hart_.program_at(address(), frame_.privilege); }
    const cpu::ElfImage::Symbol* function() const { return program() ? program()->function_at(address()) : nullptr; }
    const DebugInfo& info() { return infos_.try_emplace(program(), program() ? program()->path() : "").first->second; }

    template <typename T>
    std::optional<T> read(std::uint64_t at) const {
        T value = 0;
        return hart_.peek(at, bytes_of(value), frame_.privilege) == sizeof value ? std::optional(value) : std::nullopt;
    }

    void describe() {
        for (const auto& [name, line] : info().places_at(address())) {
            text += fmt::format("\n    #{:<2} {:#x} in {}", depth_++, frame_.pc,
                                !name.empty() ? name
                                : function()  ? function()->name
                                              : "??");
            if (!line.file.empty())
                text += fmt::format(" at {}:{}", line.file, line.number);
            else if (program() != nullptr)
                text += fmt::format(" from {}", program()->path().filename().string());
        }
    }

    bool ascend() {
        auto caller = info().unwind(address(), frame_, std::bind_front(&Walk::read<std::uint64_t>, this));
        if (!caller && !has_called_) {
            // A wild jump, or code without call frame information, may have left the return address in its register.
            caller = frame_;
            caller->pc = frame_.x[return_address];
            if (function() != nullptr && function() == program()->function_at(caller->pc - 1))
                return false;
            is_guess_ = function() != nullptr;
        } else if (!caller || is_guess_) {
            return false;
        } else if (leave_handler(*caller)) {
            return true;
        }
        if (!follows_call(caller->pc) || (caller->pc == frame_.pc && caller->x == frame_.x))
            return false;
        frame_ = *caller;
        has_called_ = true;
        return true;
    }

    /// A trap handler that is written in C returns to mepc or sepc, of which its frame information says nothing.
    bool leave_handler(const cpu::Snapshot& restored) {
        constexpr unsigned supervisor_vector = 0x105, supervisor_pc = 0x141, to_machine = 0x200;
        const unsigned bank = frame_.privilege == cpu::Privilege::machine ? to_machine : 0;
        if (has_left_handler_ || function() == nullptr ||
            function()->address != hart_.core().csr(supervisor_vector + bank))
            return false;
        frame_ = restored;
        frame_.pc = hart_.core().csr(supervisor_pc + bank).value_or(0);
        text += "\n        (called by a trap)";
        has_called_ = false;
        return has_left_handler_ = true;
    }

    bool follows_call(std::uint64_t pc) const {
        const auto is_call = [](std::optional<std::uint32_t> bits, unsigned length) {
            if (!bits || cpu::length_of(*bits) != length)
                return false;
            const cpu::Instruction instruction = cpu::decode(*bits);
            return instruction.behaviour().kind == cpu::Kind::jump && instruction.rd != cpu::destination(0);
        };
        return is_call(read<std::uint32_t>(pc - 4), 4) || is_call(read<std::uint16_t>(pc - 2), 2);
    }

    const cpu::Hart& hart_;
    cpu::Snapshot frame_;
    std::map<const cpu::ElfImage*, DebugInfo> infos_;
    unsigned depth_ = 0;
    bool has_called_ = false, has_left_handler_ = false;
    bool is_guess_ = false; ///< The stack pointer may still be the callee's
};

} // namespace

std::string backtraces(const std::vector<cpu::Hart*>& harts) {
    std::vector<std::pair<std::string, std::string>> named;
    for (const cpu::Hart* hart : harts) {
        std::string stack = Walk(*hart, hart->core().snapshot()).text;
        if (!named.empty() && named.back().second == stack)
            named.back().first += fmt::format(", {}", hart->name());
        else
            named.emplace_back(hart->name(), std::move(stack));
    }
    std::string text;
    for (const auto& [names, stack] : named)
        text += fmt::format("\n  {}:{}", names, stack);
    return text;
}

FatalFault::FatalFault(cpu::Hart& hart, std::uint64_t function, Backtraces& taken)
    : hart_(hart), function_(function), taken_(taken) {
    hart.core().attach(*this);
}

bool FatalFault::reach(const cpu::Instruction&) {
    const cpu::Snapshot& user = hart_.core().user_snapshot();
    if (hart_.core().privilege() == cpu::Privilege::supervisor && !taken_.contains(user.pc))
        taken_[user.pc] = Walk(hart_, user).text;
    return true;
}

} // namespace coffer::debug
