#pragma once

#include "platform/bench/agent.hpp"
#include "platform/bench/measurement.hpp"

namespace coffer::bench {

/// The mains switch, and triggers that throw it at a chosen instant. Any cut disarms them all.
class PowerControl : kit::PowerClient {
public:
    PowerControl(machines::Machine& machine, Supervisor& supervisor, Agent& agent, Measurement& measurement);

    /// Blocks until the host has booted and found the drive. Both do nothing if there is nothing to do.
    void on();
    void cut();

    void cut_after(Time delay);
    /// When a core is next about to execute a function of the SSD's firmware or, failing that, of the host's.
    void cut_at_symbol(const std::string& symbol);
    /// At a cut point, numbered from one as an exploration that began now would number it.
    void cut_at_point(std::uint64_t number);

private:
    void power_off() override;

    machines::Machine& machine_;
    kit::Power& power_;
    Supervisor& supervisor_;
    Agent& agent_;
    Measurement& measurement_;
    sc_core::sc_event timer_;
    bool counting_ = false;
};

} // namespace coffer::bench
