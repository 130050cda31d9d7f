#pragma once

#include "models/cpu/environment.hpp"
#include "models/cpu/float_unit.hpp"
#include "models/cpu/interrupt_file.hpp"
#include "models/cpu/isa.hpp"
#include "models/cpu/pmp.hpp"
#include "models/cpu/privilege.hpp"
#include "models/cpu/probe.hpp"
#include "models/cpu/trap.hpp"

#include <cstdint>
#include <optional>

namespace coffer::cpu {

/// The control and status registers of a hart, its privilege, and what a trap does to them.
class CsrFile {
public:
    CsrFile(Environment& environment, unsigned hart_id, fp::Status& float_status, Pmp& pmp)
        : environment_(environment), hart_id_(hart_id), float_(float_status), pmp_(pmp) {}

    void reset(Counts now);

    /// Nothing if there is no such register, or none for the present privilege.
    std::optional<std::uint64_t> read(unsigned number, Counts now) const;
    /// As `read`, whatever the privilege is.
    std::optional<std::uint64_t> peek(unsigned number, Counts now) const;

    static bool read_only(unsigned number) { return number >> 10 == 3; }

    /// What setting or clearing bits starts from, given what was read. mip.SEIP shows its line, but must not latch it.
    std::uint64_t latched(unsigned number, std::uint64_t shown) const;

    /// The counts include the writing instruction, so the next one sees exactly what was written.
    void write(unsigned number, std::uint64_t value, Counts after);

    Privilege privilege() const { return state_.privilege; }
    /// Whether instructions of a kind are legal at the present privilege.
    bool permits(Kind kind) const;
    Regime regime() const;
    bool io_fences_order_memory() const;

    void set_pending(Interrupt line, bool level);
    /// A message for the interrupt file of machine mode or of the supervisor.
    void receive(Privilege mode, std::uint32_t identity);
    bool wakeful() const { return (pending() & state_.mie) != 0; }
    bool interrupted() const { return wakeful() && (pending() & unmasked()) != 0; }
    /// The first in priority of those by which the hart is interrupted.
    Cause interrupt() const;

    /// The mode that a trap goes to.
    Privilege taker_of(Cause cause) const;
    std::uint64_t handler_of(Cause cause) const;
    void enter(const Trap& trap);
    /// MRET or SRET. Returns where to go on.
    std::uint64_t leave(Privilege mode);

private:
    static constexpr std::uint64_t never = ~std::uint64_t{0};

    /// mcycle or minstret: one of the core's counts plus an offset, so that nothing has to tick.
    class Counter {
    public:
        std::uint64_t read(std::uint64_t count) const { return inhibited_ ? base_ : base_ + count; }
        void write(std::uint64_t value, std::uint64_t count) { base_ = inhibited_ ? value : value - count; }
        bool inhibited() const { return inhibited_; }
        void inhibit(bool inhibited, std::uint64_t count);

    private:
        std::uint64_t base_ = 0;
        bool inhibited_ = false;
    };

    /// The registers that machine and supervisor mode have one each of.
    struct Bank {
        std::uint64_t tvec = 0, scratch = 0, epc = 0, cause = 0, tval = 0, counteren = 0, envcfg = 0, iselect = 0;
        InterruptFile interrupt_file;
    };

    struct State {
        Privilege privilege = Privilege::machine;
        std::uint64_t status = 0, mie = 0, medeleg = 0, mideleg = 0, satp = 0;
        std::uint64_t raised = 0;     ///< The bits of mip that software has set
        std::uint64_t from_files = 0; ///< The bits of mip that the interrupt files drive
        std::uint64_t stimecmp = never;
        Bank machine, supervisor;
        Counter mcycle, minstret;
    };

    Bank& bank(Privilege mode) { return mode == Privilege::machine ? state_.machine : state_.supervisor; }
    const Bank& bank(Privilege mode) const { return mode == Privilege::machine ? state_.machine : state_.supervisor; }
    bool has(std::uint64_t status_bit) const { return (state_.status & status_bit) != 0; }
    /// Whether the hart is in machine mode, or in supervisor mode with a bit of mstatus clear.
    bool supervises_unless(std::uint64_t status_bit) const;
    /// Whether each mode above the present one has set some of `bits` in one of its registers.
    bool granted(std::uint64_t Bank::*enables, std::uint64_t bits) const;
    /// The bits of mstatus that tell of the floating-point unit.
    std::uint64_t float_summary() const;
    bool accessible(unsigned number) const;
    std::uint64_t pending() const { return lines_ | state_.raised | state_.from_files; }
    /// What `mtopi` or `stopi` reads.
    std::uint64_t top_interrupt(Privilege mode) const;
    void follow_interrupt_files();
    bool has_supervisor_timer() const;
    void follow_supervisor_timer();
    std::uint64_t unmasked() const;

    Environment& environment_;
    unsigned hart_id_;
    fp::Status& float_;
    Pmp& pmp_;
    std::uint64_t lines_ = 0; ///< The bits of mip that are wired to the inputs, and so outlive a reset
    State state_;
};

} // namespace coffer::cpu
