#include "models/peripherals/rtc.hpp"

#include "firmware/abi/board.h"

namespace coffer::peripherals {

Rtc::Rtc(const sc_core::sc_module_name& name, kit::Context& context) : Device(name, context) {
    const auto then_update = [this](auto store) {
        return [this, store](const kit::RegisterWrite& write) {
            store(write.value);
            update();
        };
    };
    registers.declare({
        {.name = "time_low",
         .offset = RTC_TIME_LOW,
         .width = 4,
         .read =
             [this](unsigned) {
                 live_->time_high = count() >> 32;
                 return static_cast<std::uint32_t>(count());
             },
         .write = then_update([this](std::uint64_t low) {
             constexpr std::uint64_t latest = 1ULL << 62; // So that counting on cannot overflow
             offset_ +=
                 std::chrono::nanoseconds(std::min(std::uint64_t{live_->time_high} << 32 | low, latest)) - time();
         }),
         .pops = true,
         .help = "Nanoseconds from 1970, low half. A read latches `time_high`, and a write sets the clock from both."},
        kit::variable("time_high", RTC_TIME_HIGH, live_->time_high)
            .described("The high half that goes with `time_low`"),
        {.name = "alarm_low",
         .offset = RTC_ALARM_LOW,
         .width = 4,
         .read = kit::value_of(live_->alarm_low),
         .write = then_update([this](std::uint64_t low) {
             live_->alarm_low = low;
             live_->is_armed = true;
         }),
         .help = "The low half of the alarm's time. A write arms the alarm."},
        kit::variable("alarm_high", RTC_ALARM_HIGH, live_->alarm_high).described("The high half of the alarm's time"),
        {.name = "irq_enabled",
         .offset = RTC_IRQ_ENABLED,
         .width = 4,
         .read = kit::value_of(live_->interrupts),
         .write = then_update([this](std::uint64_t value) { live_->interrupts = value & 1; }),
         .help = "1 lets an alarm that has rung raise the interrupt"},
        {.name = "clear_alarm",
         .offset = RTC_CLEAR_ALARM,
         .width = 4,
         .write = then_update([this](std::uint64_t) { live_->is_armed = false; }),
         .help = "A write disarms the alarm"},
        {.name = "alarm_status",
         .offset = RTC_ALARM_STATUS,
         .width = 4,
         .read = kit::value_of(live_->is_armed),
         .help = "1 while the alarm is armed and has not rung"},
        {.name = "clear_interrupt",
         .offset = RTC_CLEAR_INTERRUPT,
         .width = 4,
         .write = then_update([this](std::uint64_t) { live_->has_rung = false; }),
         .help = "A write acknowledges an alarm that has rung"},
    });
}

void Rtc::update() {
    constexpr std::chrono::nanoseconds horizon = 24h; // Simulated time does not reach as far as an alarm can.
    const std::uint64_t due = std::uint64_t{live_->alarm_high} << 32 | live_->alarm_low;
    if (live_->is_armed && due <= count()) {
        live_->is_armed = false;
        live_->has_rung = true;
    } else if (live_->is_armed) {
        timer_.set(kit::now() + std::chrono::nanoseconds(std::min<std::uint64_t>(due - count(), horizon.count())));
    }
    interrupt.set(live_->has_rung && live_->interrupts);
}

} // namespace coffer::peripherals
