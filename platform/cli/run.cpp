#include "platform/bench/bench.hpp"
#include "platform/cli/commands.hpp"
#include "platform/cli/failed_cut.hpp"
#include "platform/cli/selection.hpp"
#include "platform/machines/catalog.hpp"
#include "platform/report/table.hpp"
#include "platform/script/script.hpp"
#include "platform/support/spelling.hpp"

namespace coffer::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* tampered_note = "the state folder's media have been tampered with, so wrong data is counted in "
                                      "scoreboard.findings and does not by itself fail a scenario";

/// In a folder, a name that begins with an underscore is a module for others to require, and one with a dot is hidden.
std::vector<fs::path> scenario_files(const fs::path& input) {
    std::error_code error;
    if (!fs::is_directory(input, error))
        return {input};
    std::vector<fs::path> files;
    for (fs::recursive_directory_iterator entry(input, error), end; !error && entry != end; entry.increment(error)) {
        const std::string name = entry->path().filename();
        if (name.starts_with('_') || name.starts_with('.'))
            entry.disable_recursion_pending();
        else if (name.ends_with(".lua") && !entry->is_directory())
            files.push_back(*entry);
    }
    if (error || files.empty())
        throw kit::InputError("{}: {}", input.string(), error ? error.message() : "it holds no scenario (*.lua)");
    std::ranges::sort(files);
    return files;
}

/// One scenario on its platforms.
struct Group {
    script::Script& script;
    const script::Scenario& scenario;
    std::size_t runs;
    std::vector<report::Result> results = {};

    /// A claim across platforms needs all those that it was written for.
    bool can_compare() const {
        const auto passed = [](const report::Result& result) { return result.outcome == report::Outcome::passed; };
        return std::ranges::all_of(results, passed) &&
               std::ranges::all_of(scenario.platforms, [this](const std::string& platform) {
                   return std::ranges::count(results, platform, &report::Result::platform) > 0;
               });
    }

    void finish(Verdicts& verdicts) {
        // One that names no platforms is written for all that it applies to.
        if (scenario.platforms.empty())
            std::erase_if(results, [](const report::Result& run) { return run.outcome == report::Outcome::skipped; });
        if (const std::string table = report::headline_table(results); !table.empty())
            fmt::print("\n{}\n", table);
        if (!scenario.compare || results.empty())
            return;
        if (!can_compare())
            return fmt::print("note: \"{}\" compares its platforms only when all of them pass\n", scenario.name);
        report::Result claim{scenario.name, "compare", results.front().timing, results.front().seed};
        claim.attempt([this] { script.compare(scenario, results); });
        // One that names no platforms is written for all, and may well trip over those that -p left out.
        const bool partial = scenario.platforms.empty() && runs < machines::catalog().platforms().size();
        if (claim.outcome == report::Outcome::bad_input && partial)
            fmt::print("note: \"{}\" cannot compare these platforms alone: {}\n", scenario.name, claim.message);
        else if (claim.outcome != report::Outcome::passed)
            verdicts.announce(claim);
    }
};

} // namespace

int run(const Options& options) {
    Selection selection(options);
    std::deque<script::Script> scripts;
    std::deque<Group> groups;
    std::vector<Job> jobs;
    std::vector<std::string> names;
    for (const std::string& input : options.inputs) {
        for (const fs::path& file : scenario_files(input)) {
            script::Script& script = scripts.emplace_back(file, options.setup.seed);
            for (const script::Scenario& scenario : script.scenarios()) {
                names.push_back(scenario.name);
                if (!options.scenario.empty() && scenario.name != options.scenario)
                    continue;
                const auto chosen = selection.choose(scenario.platforms, scenario.settings, scenario.place);
                groups.push_back({script, scenario, chosen.size()});
                const auto body = [&](bench::Bench& bench, report::Result& result) {
                    if (bench.opened_tampered)
                        result.add_notes({tampered_note});
                    run_with_cuts(bench, result, [&] { script.run(scenario, bench, result); });
                };
                for (const Selection::Chosen& platform : chosen)
                    jobs.push_back({scenario.name, platform.setup, body,
                                    std::bind_front(follow_up_cut, std::cref(options), file)});
            }
        }
    }
    if (jobs.empty())
        throw kit::InputError("--scenario: there is none named \"{}\"; did you mean \"{}\"?", options.scenario,
                              support::nearest(options.scenario, names));
    selection.finish();

    Verdicts verdicts;
    auto group = groups.begin();
    run_jobs(instrument(jobs, options.instruments), options.jobs, [&](const report::Result& result) {
        verdicts.announce(result);
        group->results.push_back(result);
        if (group->results.size() == group->runs && !options.setup.only_cut)
            (group++)->finish(verdicts);
    });

    const auto count = [&](report::Outcome outcome) {
        return std::ranges::count(verdicts.results(), outcome, &report::Result::outcome);
    };
    const auto passed = count(report::Outcome::passed), skipped = count(report::Outcome::skipped);
    fmt::print("{} passed, {} failed, {} skipped\n", passed, std::ssize(verdicts.results()) - passed - skipped,
               skipped);
    return verdicts.conclude(options);
}

} // namespace coffer::cli
