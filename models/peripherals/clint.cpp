#include "models/peripherals/clint.hpp"

namespace coffer::peripherals {

Clint::Clint(const sc_core::sc_module_name& name, kit::Context& context, unsigned harts, Hertz timebase)
    : Device(name, context), timebase_(timebase), live_(power(), {std::vector<PerHart>(harts)}) {
    for (unsigned hart = 0; hart < harts; ++hart) {
        software_interrupts.emplace_back(*this, fmt::format("software_interrupt{}", hart));
        timer_interrupts.emplace_back(*this, fmt::format("timer_interrupt{}", hart));
        supervisor_timer_interrupts.emplace_back(*this, fmt::format("supervisor_timer_interrupt{}", hart));
    }
    registers.declare({
        {.name = "msip",
         .offset = CLINT_MSIP,
         .width = 4,
         .count = harts,
         .read = [this](unsigned hart) { return live_->harts[hart].doorbell; },
         .write =
             [this](const kit::RegisterWrite& write) {
                 software_interrupts[write.index].set(live_->harts[write.index].doorbell = write.value & 1);
             },
         .help = "For each hart, its software interrupt",
         .fields = {{"pending", 1, "Drives `mip.MSIP`"}}},
        {.name = "mtimecmp",
         .offset = CLINT_MTIMECMP,
         .width = 8,
         .count = harts,
         .read = [this](unsigned hart) { return live_->harts[hart].compare; },
         .write =
             [this](const kit::RegisterWrite& write) {
                 live_->harts[write.index].compare = write.value;
                 compare();
             },
         .help = "For each hart, its timer's deadline: `mip.MTIP` is high while `mtime` is at least this"},
        {.name = "mtime",
         .offset = CLINT_MTIME,
         .width = 8,
         .read = [this](unsigned) { return time_at(kit::now()); },
         .write =
             [this](const kit::RegisterWrite& write) {
                 live_->offset += write.value - time_at(kit::now());
                 compare();
             },
         .help = "Ticks of 100 ns since power-on. The `time` CSR reads the same."},
    });
}

void Clint::set_supervisor_deadline(unsigned hart, std::uint64_t time) {
    live_->harts[hart].supervisor_compare = time;
    compare();
}

/// An alarm that has become too early is left to ring, and is then set again.
void Clint::compare() {
    constexpr Time horizon = 24h * 30; // Software disarms a comparator by setting it out of reach.
    const std::uint64_t time = time_at(kit::now());
    std::uint64_t next = ~0ULL;
    const auto drive = [&](kit::LineOutput& interrupt, std::uint64_t due) {
        interrupt.set(time >= due);
        next = time < due ? std::min(next, due) : next;
    };
    for (std::size_t hart = 0; hart < timer_interrupts.size(); ++hart) {
        drive(timer_interrupts[hart], live_->harts[hart].compare);
        drive(supervisor_timer_interrupts[hart], live_->harts[hart].supervisor_compare);
    }
    if (time < next && next - time < timebase_.cycles_in(horizon))
        alarm_.set_at_latest(live_->epoch + timebase_.duration_of(next - live_->offset));
}

} // namespace coffer::peripherals
