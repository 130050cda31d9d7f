#pragma once

#include "models/kit/context.hpp"
#include "platform/instruments/trace/sequencer.hpp"

namespace coffer::instruments::trace {

/// Listens to one machine's probes for some sinks, and keeps what they report true to simulated time and the power.
/// In a forked copy of the process it is deaf.
class Recorder : kit::Listener, kit::PowerClient {
public:
    /// It adds a probe of its own, for the power.
    explicit Recorder(kit::Context& context);

    const kit::Probe& supply() const { return supply_; }

    void start(const std::vector<Sequencer::Outlet>& outlets);
    /// The run has ended.
    void finish();

private:
    kit::Ticket begin(const kit::Probe& probe, Time time, kit::Flow flow, std::string_view what,
                      Details details) override;
    void end(kit::Ticket ticket, Time time, Details details) override;
    void mark(const kit::Probe& probe, Time time, kit::Flow flow, std::string_view what, Details details) override;
    void power_on() override;
    void power_off() override;

    bool hears() const;
    Time place(Time reported) const;
    kit::Ticket add(Activity activity);

    kit::Context& context_;
    kit::Probe supply_;
    Sequencer sequencer_;
};

} // namespace coffer::instruments::trace
