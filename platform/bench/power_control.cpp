#include "platform/bench/power_control.hpp"

namespace coffer::bench {

PowerControl::PowerControl(machines::Machine& machine, Supervisor& supervisor, Agent& agent, Measurement& measurement)
    : PowerClient(machine.context.power), machine_(machine), power_(machine.context.power), supervisor_(supervisor),
      agent_(agent), measurement_(measurement) {
    sc_core::sc_spawn_options options;
    options.spawn_method();
    options.set_sensitivity(&timer_);
    options.dont_initialize();
    sc_core::sc_spawn([this] { power_.cut(); }, "cut_timer", &options);
}

void PowerControl::on() {
    supervisor_.require_own_thread();
    if (power_.is_on())
        return;
    const Measurement::Interlude boot(measurement_);
    power_.turn_on();
    agent_.connect();
}

void PowerControl::cut() {
    supervisor_.require_own_thread();
    if (power_.is_off())
        return;
    power_.cut();
    sc_core::wait(power_.went_off());
}

void PowerControl::cut_after(Time delay) {
    timer_.notify(kit::to_kernel(delay));
}

void PowerControl::cut_at_symbol(const std::string& symbol) {
    const auto cut = [this] { power_.cut(); };
    if (const auto address = machine_.drive.firmware->symbol(symbol))
        return machine_.drive.core.break_at(address, cut);
    const auto address = machine_.host.firmware->symbol(symbol);
    if (!address)
        throw kit::InputError("neither firmware has a symbol '{}'; name a function that is not inlined", symbol);
    for (cpu::Hart& hart : machine_.host.harts)
        hart.break_at(address, cut);
}

void PowerControl::cut_at_point(std::uint64_t number) {
    if (power_.at_cut_point)
        throw kit::InputError("cut points are being counted already, by power.explore or an earlier power.cut_at");
    counting_ = true;
    power_.at_cut_point = [this, number](std::string_view, bool) mutable {
        if (--number == 0)
            power_.cut();
    };
}

void PowerControl::power_off() {
    timer_.cancel();
    for (cpu::Hart* core : machine_.cores())
        core->break_at(std::nullopt);
    if (std::exchange(counting_, false))
        power_.at_cut_point = {};
}

} // namespace coffer::bench
