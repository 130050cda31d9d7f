#include "platform/bench/power/power_control.hpp"

#include "models/nvdimm/media_write.hpp"
#include "platform/support/firmware.hpp"

namespace coffer::bench {

PowerControl::PowerControl(machines::Machine& machine, Supervisor& supervisor, Agent& agent, Measurement& measurement)
    : PowerClient(machine.context.power), machine_(machine), power_(machine.context.power), supervisor_(supervisor),
      agent_(agent), measurement_(measurement) {}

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
    supervisor_.await_power_off();
}

void PowerControl::arm(const Triggers& triggers) {
    if (triggers.after) {
        armed_.after = std::min(armed_.after.value_or(Time::max()), Supervisor::instant_after(*triggers.after));
        timer_.set(*armed_.after);
    }
    if (triggers.symbol) {
        break_at(*triggers.symbol);
        armed_.symbol = triggers.symbol;
    }
    if (triggers.point) {
        if (power_.at_cut_point)
            throw kit::InputError("cut points are being counted already, by power.explore or an earlier power.cut_at");
        armed_.point = triggers.point;
        power_.at_cut_point = [this](std::string_view what, bool) {
            if (what != nvdimm::media_write && --*armed_.point == 0)
                power_.cut();
        };
    }
}

PowerControl::Triggers PowerControl::disarm() {
    timer_.cancel();
    for (cpu::Hart* core : machine_.cores())
        core->break_at(std::nullopt);
    if (armed_.point)
        power_.at_cut_point = {};
    if (armed_.after)
        armed_.after = std::max(*armed_.after - kit::now(), Time{});
    return std::exchange(armed_, {});
}

void PowerControl::break_at(const std::string& symbol) {
    const auto cut = [this] { power_.cut(); };
    bool found = false;
    for (ssd::Drive& drive : machine_.drives) {
        const auto& loaded = drive.processor.programs;
        if (const auto address = (loaded.empty() ? drive.firmware : loaded.front())->symbol(symbol)) {
            for (cpu::Hart& core : drive.cores)
                core.break_at(address, cut);
            found = true;
        }
    }
    if (found)
        return;
    auto address = machine_.host.firmware->symbol(symbol);
    if (!address && machine_.pmem)
        address = cpu::ElfImage(support::firmware_path("kernel")).symbol(symbol);
    if (!address)
        throw kit::InputError("neither firmware has a symbol '{}'; name a function that is not inlined", symbol);
    for (cpu::Hart& hart : machine_.host.harts)
        hart.break_at(address, cut);
}

} // namespace coffer::bench
