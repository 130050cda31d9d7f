#include "platform/cli/commands.hpp"
#include "platform/cli/runs/judge.hpp"
#include "platform/report/json.hpp"
#include "platform/report/shards.hpp"

#include <algorithm>

namespace coffer::cli {

int merge(const Options& options) {
    Verdicts verdicts(options, options.command.essence());
    std::vector<std::pair<std::string, report::Results>> parts;
    for (const std::string& file : options.command.inputs)
        parts.emplace_back(file, report::read_results(file));
    report::Results whole = report::join(std::move(parts));
    if (whole.runs.empty())
        throw kit::InputError("{}: it has no runs; give a file that --json wrote", options.command.inputs.front());

    verdicts.results.version = whole.version;
    verdicts.results.command = whole.command;
    const auto checks = std::ranges::find_if(whole.runs, &report::Result::is_check);
    Judge judge(verdicts, {options.time_limit, options.memory_limit});
    for (auto run = whole.runs.begin(); run != checks; ++run)
        judge.take(std::move(*run), run + 1 != checks ? &run[1] : nullptr);
    if (options.baseline.empty()) { // Or else that takes the place of the one that they were checked against.
        verdicts.results.changes = whole.changes;
        for (auto check = checks; check != whole.runs.end(); ++check)
            verdicts.announce(std::move(*check));
    }
    return verdicts.conclude(true);
}

} // namespace coffer::cli
