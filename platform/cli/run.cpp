#include "platform/bench/bench.hpp"
#include "platform/cli/commands.hpp"
#include "platform/cli/runs/campaign.hpp"
#include "platform/cli/runs/selection.hpp"
#include "platform/cli/scenario_filter.hpp"
#include "platform/script/script.hpp"
#include "platform/support/files.hpp"

namespace coffer::cli {
namespace {

constexpr const char* tampered_note = "the state folder's media have been tampered with, so wrong data is counted in "
                                      "scoreboard.findings and does not by itself fail a scenario";

/// Follows --cut, if it is given, and notes in the result a cut that made the scenario fail.
void play(script::Script& script, const script::Scenario& scenario, bench::Bench& bench, report::Result& result) {
    const bench::Bench::Explorations& explorations = bench.explorations;
    const std::optional<bench::CutAddress>& wanted = bench.setup.only_cut;
    if (bench.opened_tampered)
        result.add_notes({tampered_note});
    try {
        script.run(scenario, bench, result);
    } catch (const kit::Error& error) {
        if (explorations.has_replayed)
            return result.add_notes({fmt::format("cut {} does no harm; the scenario ended there", wanted->text())});
        // The script may have expected that failure, and ended by another.
        if (explorations.failure &&
            std::string_view(error.what()).find(explorations.failure->message) != std::string::npos)
            result.failed_cut = explorations.failure->cut.text();
        throw;
    }
    if (wanted && explorations.begun < wanted->exploration)
        throw kit::InputError("--cut {}: \"{}\" makes {} explorations; name the scenario that failed with --scenario",
                              wanted->text(), result.scenario, explorations.begun);
}

/// Makes jobs of scenarios: by file, point of --sweep, scenario, point of its own sweep, and platform.
class Planner {
public:
    explicit Planner(const Options& options) : options_(options) {}

    void add_file(const std::string& file) {
        const std::string hash = support::sha256_of_file(file);
        for (const kit::Settings& point : options_.sweep.points()) {
            const std::uint64_t seed = options_.setup_at(point).seed;
            script::Script& script = scripts_.try_emplace({file, seed}, file, seed, options_.time_limit).first->second;
            for (const script::Scenario& scenario : script.scenarios())
                if (filter_.admits(file, scenario.name, scenario.tags))
                    add_scenario(script, scenario,
                                 {.file = file, .file_hash = hash, .scenario = scenario.name, .tags = scenario.tags},
                                 point);
        }
    }

    int carry_out() {
        filter_.finish();
        selection_.finish();
        return campaign_.carry_out();
    }

private:
    /// Less the axes whose parameters the options give.
    support::Sweep own_sweep(const script::Scenario& scenario, const kit::Settings& point) {
        const kit::Settings given = options_.setup_at(point).settings;
        support::Sweep sweep = scenario.sweep;
        for (const std::string& axis : scenario.sweep.axes()) {
            const Words names = support::Sweep::parameters_of(axis);
            const auto count =
                std::ranges::count_if(names, [&](const std::string& name) { return given.contains(name); });
            if (count > 0 && count < std::ssize(names))
                throw kit::InputError("{}: it sweeps {} together; set all of them, or none", scenario.place, axis);
            if (count > 0)
                sweep.remove(axis);
            for (const std::string& name : names)
                selection_.allow(name);
        }
        return sweep;
    }

    void add_scenario(script::Script& script, const script::Scenario& scenario, report::Result blank,
                      const kit::Settings& point) {
        Command command = options_.command.essence();
        command.inputs = {blank.file};
        for (const char* filter : {"name", "tag", "skip-tag"})
            command.options.erase(filter);
        if (!scenario.name.empty())
            command.options["scenario"] = {scenario.name};
        command.options["sweep"] = as_options(point);

        const support::Sweep sweep = own_sweep(scenario, point);
        if (scenario.compare && !options_.setup.only_cut && sweep.axes() == scenario.sweep.axes())
            blank.compare_command = command.text();
        for (const kit::Settings& own : sweep.points()) {
            for (const auto& chosen :
                 selection_.choose({scenario.platforms, scenario.settings, own, scenario.place}, point)) {
                Job job = Selection::job_for(chosen, command, blank, scenario.sweep.axes());
                job.body = std::bind_front(play, std::ref(script), std::cref(scenario));
                campaign_.add(std::move(job));
            }
        }
    }

    const Options& options_;
    ScenarioFilter filter_{options_.filter};
    Selection selection_{options_};
    Campaign campaign_{options_};
    std::map<std::pair<std::string, std::uint64_t>, script::Script> scripts_; ///< By file and seed
};

} // namespace

int run(const Options& options) {
    Planner planner(options);
    for (const std::filesystem::path& file : scenario_files(options.command.inputs))
        planner.add_file(file);
    return planner.carry_out();
}

} // namespace coffer::cli
