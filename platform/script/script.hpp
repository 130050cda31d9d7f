#pragma once

#include "platform/machines/capabilities.hpp"
#include "platform/report/results.hpp"
#include "platform/script/interpreter.hpp"
#include "platform/support/sweep.hpp"

namespace coffer::bench {
class Bench;
}

namespace coffer::script {

/// What one `scenario { ... }` declares.
struct Scenario {
    std::string name;
    std::string place; ///< "file:line"
    std::vector<std::string> platforms;
    machines::Parts parts; ///< What all of those have
    machines::Needs needs;
    kit::Settings settings;
    support::Sweep sweep;
    bool fast_forwards = false;
    std::vector<std::string> tags;
    Function run;
    std::optional<Function> compare;
};

/// Where a `compare` that is at work puts its tables, figures and claims.
struct Comparison {
    report::Results* results = nullptr;
    const report::Result* check = nullptr; ///< Its own result
};

/// A scenario file. It is loaded once; each run then happens in a copy of the process, so none sees another's traces.
class Script {
public:
    /// On loading it, and on each `compare`.
    using Limits = Interpreter::Limits;

    Script(const std::filesystem::path& path, std::uint64_t seed, Limits limits);

    /// There are none only if it is a platform file, which may lie in a folder among scenarios.
    const std::vector<Scenario>& scenarios() const { return scenarios_; }

    /// On the bench's thread: boots the machine and runs it. Throws report::Skipped if the scenario does not apply.
    void run(const Scenario& scenario, bench::Bench& bench, report::Result& result);
    /// Throws report::Skipped if it fails for want of a platform.
    void compare(const Scenario& scenario, const std::vector<report::Result>& runs, Comparison comparison);

    // For the tables of calls.
    Interpreter lua;
    std::function<void()> after_run; ///< May still fail it
    /// Both throw InputError outside a scenario's `run`.
    bench::Bench& bench() const;
    report::Result& result() const;
    /// Also skips the run unless the machine has these.
    bench::Bench& bench_with(const machines::Parts& parts) const;
    /// A file beside the script if there is one, or else relative to the working folder.
    std::filesystem::path resolve(const std::string& name) const;
    std::filesystem::path folder() const { return path_.has_parent_path() ? path_.parent_path() : "."; }
    Table table_of(const kit::Metrics& metrics);

private:
    void declare(const Table& fields);
    void choose_platforms(Scenario& scenario, const Value& platforms, const Value& needs) const;
    void impose_limits();

    std::filesystem::path path_;
    Limits limits_;
    std::vector<std::string> tags_; ///< Of all scenarios that are still to be declared
    Comparison comparison_;
    std::vector<Scenario> scenarios_;
    bool loaded_ = false, declares_platforms_ = false;
    bench::Bench* bench_ = nullptr;
    report::Result* result_ = nullptr;
};

// docs/scenarios.md describes these.
void define_attacker(Script& script);
void define_debian(Script& script);
void define_expect(Interpreter& lua);
void define_fault(Script& script);
void define_file(Script& script);
void define_guest(Script& script);
void define_pmo(Script& script);
void define_host(Script& script);
void define_owner(Script& script);
void define_fsencr(Script& script);
void define_pmem(Script& script);
void define_power(Script& script);
void define_report(Interpreter& lua, const Comparison& comparison);
void define_sim(Script& script);
void define_submit(Script& script);

} // namespace coffer::script
