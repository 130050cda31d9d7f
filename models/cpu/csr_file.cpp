#include "models/cpu/csr_file.hpp"

#include <string_view>

namespace coffer::cpu {
namespace {

enum Number : unsigned {
    mstatus = 0x300,
    misa = 0x301,
    mie = 0x304,
    mtvec = 0x305,
    mcountinhibit = 0x320,
    mhpmevent3 = 0x323,
    mscratch = 0x340,
    mepc = 0x341,
    mcause = 0x342,
    mtval = 0x343,
    mip = 0x344,
    pmpcfg0 = 0x3a0,
    pmpaddr0 = 0x3b0,
    mcycle = 0xb00,
    minstret = 0xb02,
    mhpmcounter3 = 0xb03,
    cycle = 0xc00,
    time = 0xc01,
    instret = 0xc02,
    hpmcounter3 = 0xc03,
    mvendorid = 0xf11,
    mhartid = 0xf14,
    mconfigptr = 0xf15,
};

constexpr std::uint64_t status_mie = 1 << 3;
constexpr std::uint64_t status_mpie = 1 << 7;
constexpr std::uint64_t status_mpp_machine = 3 << 11;
constexpr std::uint64_t inhibit_cycles = 1 << 0;
constexpr std::uint64_t inhibit_instructions = 1 << 2;
constexpr std::uint64_t mtvec_mode = 3;
constexpr std::uint64_t mtvec_vectored = 1;

constexpr std::uint64_t rv64_with(std::string_view extensions) {
    std::uint64_t value = std::uint64_t{2} << 62;
    for (const char letter : extensions)
        value |= 1U << (letter - 'A');
    return value;
}

constexpr std::uint64_t bit_of(Interrupt line) {
    return 1U << static_cast<unsigned>(line);
}

/// Registers that exist, for start-up code to write or probe, with nothing behind them.
bool wired_to_zero(unsigned number) {
    const auto among = [&](unsigned first, unsigned count) { return number - first < count; };
    constexpr unsigned event_counters = 29;
    return among(mhpmevent3, event_counters) || among(mhpmcounter3, event_counters) ||
           among(hpmcounter3, event_counters) || (among(pmpcfg0, 16) && number % 2 == 0) || among(pmpaddr0, 64) ||
           among(mvendorid, 3) || number == mconfigptr;
}

} // namespace

void CsrFile::Counter::inhibit(bool inhibited, std::uint64_t count) {
    const std::uint64_t value = read(count);
    inhibited_ = inhibited;
    write(value, count);
}

void CsrFile::reset(Counts now) {
    state_ = {};
    state_.mcycle.write(0, now.cycles);
    state_.minstret.write(0, now.instructions);
}

std::optional<std::uint64_t> CsrFile::read(unsigned number, Counts now) const {
    switch (number) {
    case mstatus:
        return status_mpp_machine | (state_.enabled ? status_mie : 0) | (state_.was_enabled ? status_mpie : 0);
    case misa:
        return rv64_with("IMAC");
    case mie:
        return state_.mie;
    case mtvec:
        return state_.mtvec;
    case mcountinhibit:
        return (state_.mcycle.inhibited() ? inhibit_cycles : 0) |
               (state_.minstret.inhibited() ? inhibit_instructions : 0);
    case mscratch:
        return state_.mscratch;
    case mepc:
        return state_.mepc;
    case mcause:
        return state_.mcause;
    case mtval:
        return state_.mtval;
    case mip:
        return pending_;
    case mcycle:
    case cycle:
        return state_.mcycle.read(now.cycles);
    case minstret:
    case instret:
        return state_.minstret.read(now.instructions);
    case time:
        return environment_.time();
    case mhartid:
        return hart_id_;
    default:
        return wired_to_zero(number) ? std::optional<std::uint64_t>{0} : std::nullopt;
    }
}

void CsrFile::write(unsigned number, std::uint64_t value, Counts after) {
    switch (number) {
    case mstatus:
        state_.enabled = (value & status_mie) != 0;
        state_.was_enabled = (value & status_mpie) != 0;
        break;
    case mie:
        state_.mie = value & (bit_of(Interrupt::software) | bit_of(Interrupt::timer) | bit_of(Interrupt::external));
        break;
    case mtvec:
        if ((value & mtvec_mode) <= mtvec_vectored)
            state_.mtvec = value;
        break;
    case mcountinhibit:
        state_.mcycle.inhibit((value & inhibit_cycles) != 0, after.cycles);
        state_.minstret.inhibit((value & inhibit_instructions) != 0, after.instructions);
        break;
    case mscratch:
        state_.mscratch = value;
        break;
    case mepc:
        state_.mepc = value & ~std::uint64_t{1};
        break;
    case mcause:
        state_.mcause = value;
        break;
    case mtval:
        state_.mtval = value;
        break;
    case mcycle:
        state_.mcycle.write(value, after.cycles);
        break;
    case minstret:
        state_.minstret.write(value, after.instructions);
        break;
    default:
        break;
    }
}

void CsrFile::set_pending(Interrupt line, bool level) {
    pending_ = level ? pending_ | bit_of(line) : pending_ & ~bit_of(line);
}

Cause CsrFile::interrupt() const {
    const std::uint64_t active = pending_ & state_.mie;
    if ((active & bit_of(Interrupt::external)) != 0)
        return Cause::external_interrupt;
    return (active & bit_of(Interrupt::software)) != 0 ? Cause::software_interrupt : Cause::timer_interrupt;
}

std::uint64_t CsrFile::handler_of(Cause cause) const {
    const auto code = static_cast<std::uint64_t>(cause);
    const bool vectored = (state_.mtvec & mtvec_mode) == mtvec_vectored && (code & interrupt_flag) != 0;
    return (state_.mtvec & ~mtvec_mode) + (vectored ? 4 * (code & ~interrupt_flag) : 0);
}

void CsrFile::enter(const Trap& trap) {
    state_.mcause = static_cast<std::uint64_t>(trap.cause);
    state_.mepc = trap.pc;
    state_.mtval = trap.value;
    state_.was_enabled = state_.enabled;
    state_.enabled = false;
}

std::uint64_t CsrFile::leave() {
    state_.enabled = state_.was_enabled;
    state_.was_enabled = true;
    return state_.mepc;
}

} // namespace coffer::cpu
