#include "platform/bench/marks.hpp"

namespace coffer::bench {

Marks::Marks(const Setup& setup, machines::Machine& machine, Supervisor& supervisor, Measurement& measurement)
    : branch([&setup] { return setup.swept_delays; }), machine_(machine), supervisor_(supervisor),
      measurement_(measurement), timing_(machine.context.timing), is_warming_up_(setup.fast_forwards) {
    if (is_warming_up_)
        machine.context.timing = kit::Timing::loose;
    machine.host.mailbox.measured = [this](bool begins) { begins ? begin() : end(); };
}

void Marks::begin() {
    supervisor_.pet();
    close();
    ends_at_once_ = false;
    if (!is_warming_up_)
        return measurement_.restart();
    machine_.host.processor.is_paused = true;
    settling_.set_at_latest(kit::now());
}

void Marks::begin_and_wait() {
    begin();
    if (is_warming_up_)
        supervisor_.await([this] { return !is_warming_up_; });
}

void Marks::end() {
    supervisor_.pet();
    if (machine_.host.processor.is_paused)
        ends_at_once_ = true;
    else if (!after_region_)
        after_region_.emplace(measurement_);
}

void Marks::end_warm_up_if_at_rest() {
    constexpr Time interval = 1us;
    const auto& harts = machine_.host.harts;
    if (machine_.context.scheduler.has_tasks() ||
        !std::all_of(harts.begin(), harts.end(), std::mem_fn(&cpu::Hart::stands_still)))
        return settling_.set(kit::now() + interval);
    for (const auto& [name, value] : branch())
        machine_.registry.change_delay(name, value);
    machine_.context.timing = timing_;
    is_warming_up_ = machine_.host.processor.is_paused = false;
    for (cpu::Hart& hart : machine_.host.harts)
        hart.wake();
    measurement_.restart();
    if (ends_at_once_)
        end();
    supervisor_.progress();
}

} // namespace coffer::bench
