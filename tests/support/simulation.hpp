#pragma once

#include "models/kit/device.hpp"
#include "tests/support/sample_data.hpp"

/// Two cases with one body, which sees `timing`.
#define TEST_IN_BOTH_TIMINGS(name) TEST_IN_BOTH_TIMINGS_AS(name, INTERNAL_CATCH_UNIQUE_NAME(in_both_timings))
#define TEST_IN_BOTH_TIMINGS_AS(name, body)                                                                            \
    static void body(coffer::kit::Timing);                                                                             \
    TEST_CASE(name " (lt)") {                                                                                          \
        body(coffer::kit::Timing::loose);                                                                              \
    }                                                                                                                  \
    TEST_CASE(name " (at)") {                                                                                          \
        body(coffer::kit::Timing::approximate);                                                                        \
    }                                                                                                                  \
    static void body(coffer::kit::Timing timing)

namespace coffer::test {

using kit::now;

/// Owns whatever parameters, statistics and tasks a test makes for itself.
struct Chip : kit::Device {
    Chip(const sc_core::sc_module_name& name, kit::Context& context) : Device(name, context) {}
};

/// What a test builds its models in, with the protocol checker on. SystemC elaborates once, so a process has only one.
class Simulation {
public:
    explicit Simulation(kit::Timing timing = kit::Timing::approximate, kit::Settings settings = {});

    kit::Registry registry;
    kit::Context context;
    Chip chip{"chip", context};

    /// Turns the power on and runs `body` in a thread that no cut disturbs. The test fails if the body does not
    /// finish, SystemC warns, a setting names no parameter, or a model reports a fault that the body does not take.
    void run(const std::function<void()>& body);

    /// Returns when the power is off.
    void cut_power();
    void cycle_power();

    /// The faults reported since this was last called, one a line.
    std::string take_faults() { return std::exchange(faults_, {}); }
    double statistic(const std::string& name) const { return registry.metrics().at(name); }

private:
    std::string faults_;
};

/// Returns after `duration`, when all else that is due by then has happened.
void pass(Time duration);

} // namespace coffer::test
