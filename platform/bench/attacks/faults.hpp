#pragma once

#include "platform/bench/attacks/attacker.hpp"

namespace coffer::bench {

/// Makes honest hardware fail. Unlike an attack, a fault excuses no wrong data: only the alarms that report it.
/// Drives are given by their numbers, which the caller has checked.
class Faults {
public:
    Faults(machines::Machine& machine, Supervisor& supervisor, Agent& agent, Attacker& attacker, Findings& findings)
        : machine_(machine), supervisor_(supervisor), agent_(agent), attacker_(attacker), findings_(findings) {}

    /// `operation` is "program", "erase" or "read".
    void fail_nand(unsigned drive, std::string_view operation, kit::Countdown when, bool permanent);
    /// Lets the flash's cells leak for so many days, in no simulated time.
    void bake(unsigned drive, double days);
    /// A bit error in one of the attacker's media.
    void flip(std::string_view medium, std::uint64_t offset, std::uint8_t bits);

    /// Each replaces whatever was planned for that link. A cut ends an outage.
    void take_link_down(unsigned drive, Time after, std::optional<Time> duration);
    void bring_link_up(unsigned drive);

    void spoil_completions(unsigned drive, const nvme::CompletionFault& fault);
    /// Sets CSTS.CFS.
    void halt_controller(unsigned drive);

    /// Leaves the write buffer's capacitor with too little energy at the next power cut.
    void weaken_buffer(unsigned drive, ssd::WriteBuffer::Shortfall shortfall);
    /// Leaves a reserve of hold-up energy that a model has registered with only this share at the next power cut.
    void weaken_reserve(std::string_view name, double share);

    /// How many operations are still to be struck, and cuts to be met with too little energy.
    std::uint64_t pending() const;
    /// Forgets the faults that are still pending. It mends nothing.
    void clear();

private:
    kit::Task outage(unsigned drive, Time begin, std::optional<Time> end);
    /// From now on the host may wait for a drive in vain.
    void expect_silence(std::string cause);

    machines::Machine& machine_;
    Supervisor& supervisor_;
    Agent& agent_;
    Attacker& attacker_;
    Findings& findings_;
    std::array<std::uint64_t, BOARD_MAX_DRIVES> link_plans_{}; ///< Tells an outage that it has been replaced
};

} // namespace coffer::bench
