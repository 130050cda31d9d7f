#pragma once

#include "models/kit/error.hpp"
#include "models/kit/registry.hpp"
#include "platform/workload/workload.hpp"

namespace coffer::report {

/// A scenario does not apply to a platform.
class Skipped : public kit::Error {
public:
    using Error::Error;
};

/// In order of gravity, so that the worst of several is the greatest.
enum class Outcome { passed, skipped, failed, bad_input, crashed };

/// What came of one scenario or trace on one platform.
struct Result {
    std::string scenario;
    std::string platform;
    std::string timing;
    std::uint64_t seed = 0;
    Outcome outcome = Outcome::passed;
    std::string message;
    kit::Settings parameters;
    kit::Metrics metrics;
    std::vector<std::string> notes;

    // Not part of a results file.
    std::vector<std::string> headline; ///< The metrics that the scenario recorded itself, in its order
    int guest_status = 0;
    std::string failed_cut; ///< As --cut names it, if that is why the run failed

    void record(const std::string& name, double value);
    void add_notes(const std::vector<std::string>& more);
    /// Says what was done to a workload to make it fit.
    void describe(const workload::Workload& work);
    /// Runs `action`, and takes the outcome and message from what it throws.
    void attempt(const std::function<void()>& action);
};

int exit_status(Outcome outcome);

/// A results file, as docs/command-line.md describes it.
std::string to_json(const std::vector<Result>& results);

/// All of a result, between a run's process and its parent.
std::string pack(const Result& result);
Result unpack(std::string_view packed);

} // namespace coffer::report
