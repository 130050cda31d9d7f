#include "platform/instruments/trace/recorder.hpp"

#include <pthread.h>

namespace coffer::instruments::trace {
namespace {

bool is_copy = false;

} // namespace

Recorder::Recorder(kit::Context& context)
    : PowerClient(context.power), context_(context),
      supply_(context.tracing, context.qualified("power"), kit::Probe::Shape::wire) {}

void Recorder::start(const std::vector<Sequencer::Outlet>& outlets) {
    sequencer_ = Sequencer(outlets);
    context_.tracing.numbers_flows = true;
    for (kit::Probe* probe : context_.tracing.probes)
        if (std::ranges::any_of(outlets,
                                [&](const Sequencer::Outlet& outlet) { return outlet.probes[probe->number()]; }))
            probe->listener = this;
    pthread_atfork(nullptr, nullptr, [] { is_copy = true; });
}

/// While the power fails, tasks end because they are destroyed, and not because they are done.
bool Recorder::hears() const {
    return !is_copy && (context_.power.is_supplied() || context_.power.is_off());
}

/// Work on hold-up energy takes no simulated time, whatever its own cursors say.
Time Recorder::place(Time reported) const {
    return context_.power.is_holding_up() ? kit::now() : std::max(reported, kit::now());
}

kit::Ticket Recorder::add(Activity activity) {
    if (!hears())
        return 0;
    if (context_.power.is_holding_up() && activity.probe->shape() == kit::Probe::Shape::activities) {
        activity.is_mark = true;
        activity.details.push_back(kit::decimal("hold_up", 1));
    }
    const kit::Ticket ticket = sequencer_.begin(std::move(activity));
    sequencer_.advance_to(kit::now());
    return ticket;
}

kit::Ticket Recorder::begin(const kit::Probe& probe, Time time, kit::Flow flow, std::string_view what,
                            Details details) {
    return add({0, &probe, place(time), flow, std::string(what), details, false});
}

void Recorder::mark(const kit::Probe& probe, Time time, kit::Flow flow, std::string_view what, Details details) {
    add({0, &probe, place(time), flow, std::string(what), details, true});
}

void Recorder::end(kit::Ticket ticket, Time time, Details details) {
    if (!hears())
        return;
    sequencer_.end(ticket, {place(time), Ending::Cause::finished, details});
    sequencer_.advance_to(kit::now());
}

void Recorder::power_on() {
    supply_.begin(kit::now(), 0, "high");
}

void Recorder::power_off() {
    if (!is_copy)
        sequencer_.break_off(kit::now(), Ending::Cause::power_cut);
}

void Recorder::finish() {
    sequencer_.break_off(kit::now(), Ending::Cause::end_of_run);
}

} // namespace coffer::instruments::trace
