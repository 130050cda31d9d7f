#include "models/ssd/system_control.hpp"

namespace coffer::ssd {

SystemControl::SystemControl(const sc_core::sc_module_name& name, kit::Context& context, const ssd_config& config)
    : Device(name, context), config_(config) {
    registers.declare({
        {.name = "event",
         .offset = SSD_SYSTEM_EVENT,
         .width = 8,
         .read = [this](unsigned) { return take(); },
         .pops = true},
        {.name = "log", .offset = SSD_SYSTEM_LOG, .width = 8, .write = std::bind_front(&SystemControl::log, this)},
        {.name = "config",
         .offset = SSD_SYSTEM_CONFIG,
         .width = 1,
         .count = sizeof config,
         .read = [this](unsigned index) { return bytes_of(config_)[index]; }},
    });
}

void SystemControl::post(ssd_event_kind kind, std::uint8_t detail, std::uint64_t value) {
    live_->events.push_back(std::uint64_t{kind} << SSD_EVENT_KIND_SHIFT |
                            std::uint64_t{detail} << SSD_EVENT_DETAIL_SHIFT | (value & SSD_EVENT_VALUE_MASK));
    interrupt.set(true);
}

void SystemControl::notice(std::uint32_t notices) {
    if (std::exchange(live_->notices, live_->notices | notices) == 0)
        post(SSD_EVENT_NOTICES, 0, 0);
}

bool SystemControl::reserve_for_job() {
    if (live_->jobs == most_jobs) {
        context().fault(fmt::format("the SSD's firmware has more than {} jobs outstanding", most_jobs));
        return false;
    }
    ++live_->jobs;
    return true;
}

std::uint64_t SystemControl::take() {
    if (live_->events.empty())
        return 0;
    const std::uint64_t event = live_->events.front();
    live_->events.pop_front();
    interrupt.set(!live_->events.empty());
    const std::uint64_t kind = event >> SSD_EVENT_KIND_SHIFT;
    live_->jobs -= kind == SSD_EVENT_JOB;
    return kind == SSD_EVENT_NOTICES ? event | std::exchange(live_->notices, 0) : event;
}

void SystemControl::log(const kit::RegisterWrite& write) {
    for (const std::uint8_t character : bytes_of(write.value)) {
        if (character == '\0')
            continue;
        if (character == '\n' || live_->line.size() == SSD_LOG_LINE) {
            on_log(write.time, live_->line);
            if (live_->logged.size() == lines_kept)
                live_->logged.pop_front();
            live_->logged.push_back(std::exchange(live_->line, {}));
        }
        // Firmware must not be able to drive the terminal that shows its log.
        if (character != '\n' && character != '\r')
            live_->line += character >= ' ' && character <= '~' ? static_cast<char>(character) : '?';
    }
}

} // namespace coffer::ssd
