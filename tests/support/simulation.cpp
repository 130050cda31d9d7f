#include "tests/support/simulation.hpp"

namespace coffer::test {
namespace {

kit::Settings with_checker(kit::Settings settings) {
    settings["sim.check_protocol"] = "true";
    return settings;
}

} // namespace

Simulation::Simulation(kit::Timing timing, kit::Settings settings)
    : registry{with_checker(std::move(settings))}, context("sim", registry, timing, 1) {
    context.fault = [this](const std::string& message) { faults_ += message + '\n'; };
}

void Simulation::run(const std::function<void()>& body) {
    bool finished = false;
    std::exception_ptr thrown;
    sc_core::sc_spawn_options options;
    options.set_stack_size(1 << 20);
    const auto thread = [&] {
        try {
            context.power.turn_on();
            pass(0ns);
            body();
        } catch (...) {
            thrown = std::current_exception();
        }
        finished = true;
        sc_core::sc_pause();
    };
    sc_core::sc_spawn(thread, "test", &options);
    sc_core::sc_start();

    if (thrown)
        std::rethrow_exception(thrown);
    if (!faults_.empty())
        FAIL(faults_);
    CHECK(finished);
    CHECK(sc_core::sc_report_handler::get_count(sc_core::SC_WARNING) == 0);
}

void Simulation::cut_power() {
    context.power.cut();
    if (!context.power.is_off())
        sc_core::wait(context.power.went_off());
}

void Simulation::cycle_power() {
    cut_power();
    context.power.turn_on();
}

void pass(Time duration) {
    sc_core::wait(kit::to_kernel(duration));
    while (sc_core::sc_pending_activity_at_current_time())
        sc_core::wait(sc_core::SC_ZERO_TIME);
}

} // namespace coffer::test
