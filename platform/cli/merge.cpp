#include "platform/cli/commands.hpp"
#include "platform/cli/runs/judge.hpp"
#include "platform/report/json.hpp"
#include "platform/report/shards.hpp"

namespace coffer::cli {

int merge(const Options& options) {
    Verdicts verdicts(options);
    std::vector<std::pair<std::string, report::Results>> parts;
    for (const std::string& file : options.command.inputs)
        parts.emplace_back(file, report::read_results(file));
    report::Results whole = report::join(std::move(parts));
    if (whole.runs.empty())
        throw kit::InputError("{}: it has no runs; give a file that --json wrote", options.command.inputs.front());

    verdicts.results.version = whole.version;
    verdicts.results.command = whole.command;
    Judge judge(verdicts, options.time_limit);
    for (auto run = whole.runs.begin(); run != whole.runs.end(); ++run)
        judge.take(std::move(*run), run + 1 != whole.runs.end() ? &run[1] : nullptr);
    return verdicts.conclude(true);
}

} // namespace coffer::cli
