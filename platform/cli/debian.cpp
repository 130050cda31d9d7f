#include "platform/bench/guest/terminal.hpp"
#include "platform/cli/commands.hpp"
#include "platform/cli/runs/attended.hpp"
#include "platform/cli/runs/campaign.hpp"
#include "platform/cli/runs/selection.hpp"
#include "platform/support/shell.hpp"

#include <sys/ioctl.h>

namespace coffer::cli {
namespace {

/// Without a command, and at a terminal, the shell gets one of the same size.
guest_terminal terminal_for(const Options& options) {
    winsize size{};
    if (!options.command.inputs.empty() || ioctl(STDIN_FILENO, TIOCGWINSZ, &size) != 0)
        return {};
    return size.ws_row > 0 ? guest_terminal{size.ws_row, size.ws_col} : guest_terminal{24, 80};
}

/// Booting is a warm-up. It ends as the command begins, unless the user has asked for a mark of the command's own.
void run_in_guest(const Options& options, const std::function<int(bench::Bench&)>& run, bench::Bench& bench,
                  report::Result& result) {
    bench.debian.boot(options.debian);
    if (!options.setup.fast_forwards)
        bench.marks.begin_and_wait();
    // What a command has stored is kept however it ends, as on a real machine.
    try {
        result.guest_status = run(bench);
    } catch (const kit::InputError& error) {
        result.end(report::Outcome::bad_input, error.what());
    } catch (const kit::Failure&) {
        if (!bench.guest.status())
            throw;
        result.add_notes({"the power went before the command had ended"});
        return;
    }
    bench.debian.shut_down();
    if (result.guest_status != 0)
        result.end(report::Outcome::failed, fmt::format("the command ended with status {}", result.guest_status));
}

int run_with_held_output(bench::Bench& bench, const Words& words) {
    const auto print = [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); };
    return bench.debian.run({.words = words, .output = print, .errors = print, .input = ""});
}

} // namespace

int debian(const Options& options) {
    if (const auto remedy = options.debian.unbuilt())
        throw kit::InputError("{}", *remedy);
    const Words words = options.command.inputs.empty() ? Words{"bash"} : options.command.inputs;
    std::string name;
    for (const std::string& word : words)
        name += (name.empty() ? "" : " ") + support::for_shell(word);

    Selection selection(options);
    std::vector<Job> jobs;
    for (const kit::Settings& point : options.sweep.points())
        for (const auto& chosen : selection.choose(
                 {.platforms = {"ssd-plain"}, .settings = {{"sim.watchdog", "10s"}}, .fast_forwards = true}, point))
            jobs.push_back(selection.job_for(chosen, "debian", name));
    selection.finish();

    const guest_terminal terminal = terminal_for(options);
    if (jobs.size() == 1 && !options.only_lists && !options.shard && options.slurm_tasks == 0) {
        jobs.front().body = std::bind_front(run_in_guest, std::cref(options), [&](bench::Bench& bench) {
            return bench::run_at_terminal(bench, words, terminal);
        });
        return run_at_terminal(options, std::move(jobs), terminal.rows > 0);
    }
    if (options.command.inputs.empty())
        throw kit::InputError("a shell needs the terminal to itself; choose one platform, or give a command after --");
    Campaign campaign(options);
    for (Job& job : jobs) {
        job.body = std::bind_front(run_in_guest, std::cref(options),
                                   [&](bench::Bench& bench) { return run_with_held_output(bench, words); });
        job.changes_its_inputs = options.debian.may_change_share;
        campaign.add(std::move(job));
    }
    return campaign.carry_out();
}

} // namespace coffer::cli
