#include "platform/cli/runs/attended.hpp"

#include "platform/cli/runs/simulation.hpp"
#include "platform/cli/runs/verdicts.hpp"
#include "platform/support/raw_terminal.hpp"

namespace coffer::cli {

int run_at_terminal(const Options& options, std::vector<Job> jobs, bool raw) {
    Verdicts verdicts(options, options.command.essence());

    std::optional<support::RawTerminal> terminal;
    if (raw) {
        fmt::print(stderr, "note: Ctrl-A x cuts the power and ends the run\n");
        terminal.emplace();
    }
    // Standard output is the guest's alone.
    int guest_status = 0;
    for (const Job& job : instrument(std::move(jobs), options.instruments)) {
        const report::Result result = run_attached(job);
        for (const std::string& note : result.notes)
            fmt::print(stderr, "note: {}\n", note);
        if (!result.has_passed())
            fmt::print(stderr, "coffer: {}\n", result.message);
        guest_status = std::max(guest_status, result.guest_status);
        verdicts.results.runs.push_back(result);
    }
    const int status = verdicts.conclude();
    return guest_status != 0 ? std::min(guest_status, 255) : status;
}

} // namespace coffer::cli
