#pragma once

#include <systemc>

#include <utility>

namespace coffer::kit {

/// Calls `action`, which must not wait, each time that the event is notified. A power cut leaves this in force.
template <typename Action>
void on_event(const sc_core::sc_event& event, const char* name, Action action) {
    sc_core::sc_spawn_options options;
    options.spawn_method();
    options.set_sensitivity(&event);
    options.dont_initialize();
    sc_core::sc_spawn(std::move(action), name, &options);
}

} // namespace coffer::kit
