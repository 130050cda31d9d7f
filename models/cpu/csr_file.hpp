#pragma once

#include "models/cpu/environment.hpp"
#include "models/cpu/trap.hpp"

#include <cstdint>
#include <optional>

namespace coffer::cpu {

/// A core's own counts, from which the guest's counters are derived.
struct Counts {
    std::uint64_t cycles, instructions;
};

/// The control and status registers of a hart that has only machine mode, and what a trap does to them.
class CsrFile {
public:
    CsrFile(Environment& environment, unsigned hart_id) : environment_(environment), hart_id_(hart_id) {}

    void reset(Counts now);

    /// Nothing if there is no such register.
    std::optional<std::uint64_t> read(unsigned number, Counts now) const;

    static bool read_only(unsigned number) { return number >> 10 == 3; }

    /// The counts include the writing instruction, so the next one sees exactly what was written.
    void write(unsigned number, std::uint64_t value, Counts after);

    void set_pending(Interrupt line, bool level);
    bool wakeful() const { return (pending_ & state_.mie) != 0; }
    bool interrupted() const { return state_.enabled && wakeful(); }
    /// The first in priority of the interrupts that make the hart wakeful.
    Cause interrupt() const;

    std::uint64_t handler_of(Cause cause) const;
    void enter(const Trap& trap);
    /// MRET. Returns where to go on.
    std::uint64_t leave();

private:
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

    struct State {
        bool enabled = false;     ///< mstatus.MIE
        bool was_enabled = false; ///< mstatus.MPIE
        std::uint64_t mie = 0, mtvec = 0, mscratch = 0, mepc = 0, mcause = 0, mtval = 0;
        Counter mcycle, minstret;
    };

    Environment& environment_;
    unsigned hart_id_;
    std::uint64_t pending_ = 0; ///< mip, which is wired to the inputs and so outlives a reset
    State state_;
};

} // namespace coffer::cpu
