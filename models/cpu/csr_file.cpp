#include "models/cpu/csr_file.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace coffer::cpu {
namespace {

enum Number : unsigned {
    fflags = 0x001,
    frm = 0x002,
    fcsr = 0x003,
    sstatus = 0x100,
    sie = 0x104,
    stvec = 0x105,
    scounteren = 0x106,
    senvcfg = 0x10a,
    sscratch = 0x140,
    sepc = 0x141,
    scause = 0x142,
    stval = 0x143,
    sip = 0x144,
    stimecmp = 0x14d,
    siselect = 0x150,
    sireg = 0x151,
    stopei = 0x15c,
    satp = 0x180,
    mstatus = 0x300,
    misa = 0x301,
    medeleg = 0x302,
    mideleg = 0x303,
    mie = 0x304,
    mtvec = 0x305,
    mcounteren = 0x306,
    mvien = 0x308,
    mvip = 0x309,
    menvcfg = 0x30a,
    mcountinhibit = 0x320,
    mhpmevent3 = 0x323,
    mscratch = 0x340,
    mepc = 0x341,
    mcause = 0x342,
    mtval = 0x343,
    mip = 0x344,
    miselect = 0x350,
    mireg = 0x351,
    mtopei = 0x35c,
    pmpcfg0 = 0x3a0,
    pmpaddr0 = 0x3b0,
    tselect = 0x7a0,
    mcycle = 0xb00,
    minstret = 0xb02,
    mhpmcounter3 = 0xb03,
    cycle = 0xc00,
    time = 0xc01,
    instret = 0xc02,
    hpmcounter3 = 0xc03,
    stopi = 0xdb0,
    mvendorid = 0xf11,
    mhartid = 0xf14,
    mconfigptr = 0xf15,
    mtopi = 0xfb0,
};

namespace status {
constexpr unsigned spp_shift = 8, mpp_shift = 11, fs_shift = 13;
constexpr std::uint64_t sie = 1 << 1, mie = 1 << 3, spie = 1 << 5, mpie = 1 << 7, spp = 1 << spp_shift,
                        mpp = 3 << mpp_shift, mprv = 1 << 17, sum = 1 << 18, mxr = 1 << 19, tvm = 1 << 20, tw = 1 << 21,
                        tsr = 1 << 22;
constexpr std::uint64_t mpp_reserved = 2 << mpp_shift;
constexpr std::uint64_t sd = std::uint64_t{1} << 63;
constexpr std::uint64_t uxl_64 = std::uint64_t{2} << 32, sxl_64 = std::uint64_t{2} << 34;
constexpr std::uint64_t of_supervisor = sie | spie | spp | sum | mxr;
constexpr std::uint64_t of_machine = mie | mpie | mpp | mprv | tvm | tw | tsr;

/// Where a mode keeps its interrupt enable, and what a trap saves.
struct Stack {
    std::uint64_t enabled, was_enabled, previous;
    unsigned previous_shift;
};

constexpr Stack stack_of(Privilege mode) {
    return mode == Privilege::machine ? Stack{mie, mpie, mpp, mpp_shift} : Stack{sie, spie, spp, spp_shift};
}
} // namespace status

namespace envcfg {
constexpr std::uint64_t fiom = 1 << 0, cbie = 3 << 4, cbie_reserved = 2 << 4, cbcfe = 1 << 6;
constexpr std::uint64_t stce = std::uint64_t{1} << 63;
} // namespace envcfg

constexpr unsigned frm_shift = 5;
constexpr std::uint64_t inhibit_cycles = 1 << 0;
constexpr std::uint64_t inhibit_instructions = 1 << 2;
constexpr unsigned counter_count = 32;
constexpr unsigned pmp_numbers = 64; ///< The entries that have CSRs, whether or not they exist
constexpr std::uint64_t tvec_mode = 3;
constexpr std::uint64_t tvec_vectored = 1;
constexpr std::uint64_t delegable_exceptions = 0xb3ff; ///< All that can happen below machine mode

constexpr std::uint64_t rv64_with(std::string_view extensions) {
    std::uint64_t value = std::uint64_t{2} << 62;
    for (const char letter : extensions)
        value |= 1U << (letter - 'A');
    return value;
}

constexpr std::uint64_t bit_of(Interrupt line) {
    return 1U << static_cast<unsigned>(line);
}

constexpr std::uint64_t supervisor_interrupts = bit_of(Interrupt::supervisor_software) |
                                                bit_of(Interrupt::supervisor_timer) |
                                                bit_of(Interrupt::supervisor_external);
constexpr std::uint64_t all_interrupts =
    supervisor_interrupts | bit_of(Interrupt::software) | bit_of(Interrupt::timer) | bit_of(Interrupt::external);

/// Of those that are set, of which there must be one.
Interrupt most_urgent(std::uint64_t interrupts) {
    using enum Interrupt;
    constexpr std::array by_priority{external,        software, timer, supervisor_external, supervisor_software,
                                     supervisor_timer};
    return *std::ranges::find_if(by_priority, [&](Interrupt line) { return (interrupts & bit_of(line)) != 0; });
}

/// The priorities that `iselect` can name. They are wired to zero, which gives the default order.
constexpr bool is_priority(std::uint64_t select) {
    return select >= 0x30 && select < 0x40 && select % 2 == 0;
}

/// The least privilege that may use a register.
constexpr Privilege owner_of(unsigned number) {
    return static_cast<Privilege>(number >> 8 & 3);
}

constexpr void set_bits(std::uint64_t& held, std::uint64_t mask, std::uint64_t value) {
    held = (held & ~mask) | (value & mask);
}

/// The PMP entry in the lowest byte of a pmpcfg register. RV64 has only the even ones.
std::optional<unsigned> first_configured_by(unsigned number) {
    const unsigned entry = 4 * (number - pmpcfg0);
    return entry < pmp_numbers && number % 2 == 0 ? std::optional(entry) : std::nullopt;
}

/// Registers that exist, for start-up code to write or probe, with nothing behind them. After tselect come tdata1, in
/// which a type of zero says that there is no trigger, and tdata2.
bool wired_to_zero(unsigned number) {
    const auto among = [&](unsigned first, unsigned count) { return number - first < count; };
    constexpr unsigned event_counters = 29;
    return among(mhpmevent3, event_counters) || among(mhpmcounter3, event_counters) ||
           among(hpmcounter3, event_counters) || among(tselect, 3) || among(mvendorid, 3) || number == mconfigptr ||
           number == mvien;
}

} // namespace

void CsrFile::Counter::inhibit(bool inhibited, std::uint64_t count) {
    const std::uint64_t value = read(count);
    inhibited_ = inhibited;
    write(value, count);
}

void CsrFile::reset(Counts now) {
    state_ = {};
    float_ = {};
    pmp_.reset();
    state_.mcycle.write(0, now.cycles);
    state_.minstret.write(0, now.instructions);
}

bool CsrFile::supervises_unless(std::uint64_t status_bit) const {
    return privilege() == Privilege::machine || (privilege() == Privilege::supervisor && !has(status_bit));
}

bool CsrFile::granted(std::uint64_t Bank::*enables, std::uint64_t bits) const {
    return (privilege() >= Privilege::machine || (state_.machine.*enables & bits) != 0) &&
           (privilege() >= Privilege::supervisor || (state_.supervisor.*enables & bits) != 0);
}

std::uint64_t CsrFile::float_summary() const {
    return std::uint64_t{float_.state} << status::fs_shift | (float_.state == fp::Status::dirty ? status::sd : 0);
}

bool CsrFile::accessible(unsigned number) const {
    if (number <= fcsr)
        return float_.state != fp::Status::off;
    if (number - cycle < counter_count)
        return granted(&Bank::counteren, 1U << (number - cycle));
    if (number == stimecmp && privilege() == Privilege::supervisor)
        return has_supervisor_timer() && granted(&Bank::counteren, 1U << (time - cycle));
    return number == satp ? supervises_unless(status::tvm) : privilege() >= owner_of(number);
}

bool CsrFile::permits(Kind kind) const {
    switch (kind) {
    case Kind::float_load:
    case Kind::float_store:
        return float_.state != fp::Status::off;
    case Kind::mret:
        return privilege() == Privilege::machine;
    case Kind::sret:
        return supervises_unless(status::tsr);
    case Kind::sfence_vma:
        return supervises_unless(status::tvm);
    case Kind::wfi:
        return supervises_unless(status::tw);
    case Kind::cache_clean:
    case Kind::cache_flush:
        return granted(&Bank::envcfg, envcfg::cbcfe);
    case Kind::cache_invalidate:
        return granted(&Bank::envcfg, envcfg::cbie);
    default:
        return true;
    }
}

Regime CsrFile::regime() const {
    const auto previous = static_cast<Privilege>((state_.status & status::mpp) >> status::mpp_shift);
    return {state_.satp, privilege(), has(status::mprv) ? previous : privilege(), has(status::sum), has(status::mxr)};
}

bool CsrFile::io_fences_order_memory() const {
    return (privilege() < Privilege::machine && (state_.machine.envcfg & envcfg::fiom) != 0) ||
           (privilege() < Privilege::supervisor && (state_.supervisor.envcfg & envcfg::fiom) != 0);
}

std::optional<std::uint64_t> CsrFile::read(unsigned number, Counts now) const {
    return accessible(number) ? peek(number, now) : std::nullopt;
}

std::optional<std::uint64_t> CsrFile::peek(unsigned number, Counts now) const {
    if (const auto entry = first_configured_by(number)) {
        std::uint64_t value = 0;
        for (unsigned byte = 0; byte < sizeof value; ++byte)
            value |= std::uint64_t{pmp_.config(*entry + byte)} << 8 * byte;
        return value;
    }
    if (number - pmpaddr0 < pmp_numbers)
        return pmp_.address(number - pmpaddr0);
    const Bank& own = bank(owner_of(number));
    switch (number) {
    case fflags:
        return float_.flags;
    case frm:
        return float_.rounding;
    case fcsr:
        return float_.rounding << frm_shift | float_.flags;
    case mstatus:
        return state_.status | float_summary() | status::uxl_64 | status::sxl_64;
    case sstatus:
        return (state_.status & status::of_supervisor) | float_summary() | status::uxl_64;
    case misa:
        return rv64_with("IMAFDCSU");
    case medeleg:
        return state_.medeleg;
    case mideleg:
        return state_.mideleg;
    case mie:
        return state_.mie;
    case sie:
        return state_.mie & state_.mideleg;
    case mip:
        return pending();
    case sip:
        return pending() & state_.mideleg;
    case mvip:
        return state_.raised;
    case mtopi:
    case stopi:
        return top_interrupt(owner_of(number));
    case miselect:
    case siselect:
        return own.iselect;
    case mireg:
    case sireg:
        return is_priority(own.iselect) ? 0 : own.interrupt_file.read(own.iselect);
    case mtopei:
    case stopei:
        return own.interrupt_file.top() << 16 | own.interrupt_file.top();
    case stimecmp:
        return state_.stimecmp;
    case satp:
        return state_.satp;
    case mtvec:
    case stvec:
        return own.tvec;
    case mcounteren:
    case scounteren:
        return own.counteren;
    case menvcfg:
    case senvcfg:
        return own.envcfg;
    case mscratch:
    case sscratch:
        return own.scratch;
    case mepc:
    case sepc:
        return own.epc;
    case mcause:
    case scause:
        return own.cause;
    case mtval:
    case stval:
        return own.tval;
    case mcountinhibit:
        return (state_.mcycle.inhibited() ? inhibit_cycles : 0) |
               (state_.minstret.inhibited() ? inhibit_instructions : 0);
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

std::uint64_t CsrFile::latched(unsigned number, std::uint64_t shown) const {
    return number == mip ? state_.raised : shown;
}

/// A field that is given a reserved value keeps the one that it has.
void CsrFile::write(unsigned number, std::uint64_t value, Counts after) {
    if (const auto entry = first_configured_by(number))
        for (unsigned byte = 0; byte < sizeof value; ++byte)
            pmp_.set_config(*entry + byte, value >> 8 * byte);
    if (number - pmpaddr0 < pmp_numbers)
        pmp_.set_address(number - pmpaddr0, value);
    Bank& own = bank(owner_of(number));
    switch (number) {
    case fflags:
        float_ = {static_cast<std::uint8_t>(field(value, 4, 0)), float_.rounding, fp::Status::dirty};
        break;
    case frm:
        float_ = {float_.flags, static_cast<std::uint8_t>(field(value, 2, 0)), fp::Status::dirty};
        break;
    case fcsr:
        write(fflags, value, after);
        write(frm, value >> frm_shift, after);
        break;
    case mstatus:
        set_bits(state_.status, status::of_machine & ~((value & status::mpp) == status::mpp_reserved ? status::mpp : 0),
                 value);
        [[fallthrough]];
    case sstatus:
        set_bits(state_.status, status::of_supervisor, value);
        float_.state = static_cast<fp::Status::State>(value >> status::fs_shift & 3);
        break;
    case medeleg:
        state_.medeleg = value & delegable_exceptions;
        break;
    case mideleg:
        state_.mideleg = value & supervisor_interrupts;
        break;
    case mie:
        state_.mie = value & all_interrupts;
        break;
    case sie:
        set_bits(state_.mie, state_.mideleg, value);
        break;
    case mip:
    case mvip:
        state_.raised =
            value & supervisor_interrupts & ~(has_supervisor_timer() ? bit_of(Interrupt::supervisor_timer) : 0);
        break;
    case miselect:
    case siselect:
        own.iselect = field(value, 7, 0);
        break;
    case mireg:
    case sireg:
        own.interrupt_file.write(own.iselect, value);
        follow_interrupt_files();
        break;
    case mtopei:
    case stopei:
        own.interrupt_file.claim();
        follow_interrupt_files();
        break;
    case stimecmp:
        state_.stimecmp = value;
        follow_supervisor_timer();
        break;
    case sip:
        set_bits(state_.raised, state_.mideleg & bit_of(Interrupt::supervisor_software), value);
        break;
    case satp:
        if (Regime::mode_of(value) == Regime::bare || Regime::mode_of(value) == Regime::sv39)
            state_.satp = value;
        break;
    case mtvec:
    case stvec:
        if ((value & tvec_mode) <= tvec_vectored)
            own.tvec = value;
        break;
    case mcounteren:
    case scounteren:
        own.counteren = static_cast<std::uint32_t>(value);
        break;
    case menvcfg:
        set_bits(own.envcfg, envcfg::stce, value);
        follow_supervisor_timer();
        [[fallthrough]];
    case senvcfg:
        set_bits(own.envcfg,
                 envcfg::fiom | envcfg::cbcfe | ((value & envcfg::cbie) == envcfg::cbie_reserved ? 0 : envcfg::cbie),
                 value);
        break;
    case mscratch:
    case sscratch:
        own.scratch = value;
        break;
    case mepc:
    case sepc:
        own.epc = value & ~std::uint64_t{1};
        break;
    case mcause:
    case scause:
        own.cause = value;
        break;
    case mtval:
    case stval:
        own.tval = value;
        break;
    case mcountinhibit:
        state_.mcycle.inhibit((value & inhibit_cycles) != 0, after.cycles);
        state_.minstret.inhibit((value & inhibit_instructions) != 0, after.instructions);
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
    set_bits(lines_, bit_of(line), level ? bit_of(line) : 0);
}

std::uint64_t CsrFile::unmasked() const {
    const auto open = [&](Privilege mode) {
        return privilege() < mode || (privilege() == mode && has(status::stack_of(mode).enabled));
    };
    return state_.mie &
           ((open(Privilege::machine) ? ~state_.mideleg : 0) | (open(Privilege::supervisor) ? state_.mideleg : 0));
}

Cause CsrFile::interrupt() const {
    const std::uint64_t active = pending() & unmasked();
    const std::uint64_t for_machine = active & ~state_.mideleg;
    return Cause{interrupt_flag | static_cast<unsigned>(most_urgent(for_machine != 0 ? for_machine : active))};
}

/// With all priorities at their defaults, the one that is reported is 1.
std::uint64_t CsrFile::top_interrupt(Privilege mode) const {
    const std::uint64_t active =
        pending() & state_.mie & (mode == Privilege::machine ? ~state_.mideleg : state_.mideleg);
    return active != 0 ? static_cast<unsigned>(most_urgent(active)) << 16 | 1 : 0;
}

void CsrFile::receive(Privilege mode, std::uint32_t identity) {
    bank(mode).interrupt_file.receive(identity);
    follow_interrupt_files();
}

void CsrFile::follow_interrupt_files() {
    state_.from_files = (state_.machine.interrupt_file.interrupts() ? bit_of(Interrupt::external) : 0) |
                        (state_.supervisor.interrupt_file.interrupts() ? bit_of(Interrupt::supervisor_external) : 0);
}

bool CsrFile::has_supervisor_timer() const {
    return (state_.machine.envcfg & envcfg::stce) != 0;
}

/// Under Sstc, `mip.STIP` shows the comparator alone.
void CsrFile::follow_supervisor_timer() {
    if (has_supervisor_timer())
        state_.raised &= ~bit_of(Interrupt::supervisor_timer);
    environment_.set_supervisor_deadline(has_supervisor_timer() ? state_.stimecmp : never);
}

Privilege CsrFile::taker_of(Cause cause) const {
    const auto code = static_cast<std::uint64_t>(cause);
    const std::uint64_t delegated = (code & interrupt_flag) != 0 ? state_.mideleg : state_.medeleg;
    return privilege() != Privilege::machine && (delegated >> (code & ~interrupt_flag) & 1) != 0 ? Privilege::supervisor
                                                                                                 : Privilege::machine;
}

std::uint64_t CsrFile::handler_of(Cause cause) const {
    const auto code = static_cast<std::uint64_t>(cause);
    const std::uint64_t tvec = bank(taker_of(cause)).tvec;
    const bool vectored = (tvec & tvec_mode) == tvec_vectored && (code & interrupt_flag) != 0;
    return (tvec & ~tvec_mode) + (vectored ? 4 * (code & ~interrupt_flag) : 0);
}

void CsrFile::enter(const Trap& trap) {
    const Privilege mode = taker_of(trap.cause);
    Bank& own = bank(mode);
    own.cause = static_cast<std::uint64_t>(trap.cause);
    own.epc = trap.pc;
    own.tval = trap.value;
    const status::Stack stack = status::stack_of(mode);
    set_bits(state_.status, stack.enabled | stack.was_enabled | stack.previous,
             (has(stack.enabled) ? stack.was_enabled : 0) | static_cast<std::uint64_t>(privilege())
                                                                << stack.previous_shift);
    state_.privilege = mode;
}

std::uint64_t CsrFile::leave(Privilege mode) {
    const status::Stack stack = status::stack_of(mode);
    state_.privilege = static_cast<Privilege>((state_.status & stack.previous) >> stack.previous_shift);
    set_bits(state_.status, stack.enabled | stack.was_enabled | stack.previous,
             (has(stack.was_enabled) ? stack.enabled : 0) | stack.was_enabled);
    if (privilege() != Privilege::machine)
        state_.status &= ~status::mprv;
    return bank(mode).epc;
}

} // namespace coffer::cpu
