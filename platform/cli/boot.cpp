#include "platform/bench/guest/terminal.hpp"
#include "platform/cli/commands.hpp"
#include "platform/cli/runs/attended.hpp"
#include "platform/cli/runs/selection.hpp"

#include <unistd.h>

namespace coffer::cli {

int boot(const Options& options) {
    Selection selection(options);
    const std::vector<Selection::Chosen> chosen = selection.choose({{"ssd-plain"}, {{"sim.watchdog", "10s"}}});
    selection.finish();
    const auto body = [&options](bench::Bench& bench, report::Result& result) {
        result.guest_status = bench::boot_at_terminal(bench, options.boot);
        if (result.guest_status != 0)
            throw kit::Failure("the firmware finished with status {}", result.guest_status);
    };
    std::vector<Job> jobs;
    jobs.reserve(chosen.size());
    const std::filesystem::path firmware = options.boot.firmware;
    for (const Selection::Chosen& platform : chosen)
        jobs.emplace_back(selection.job_for(platform, firmware, firmware.filename())).body = body;
    // A kernel echoes and edits lines itself, and has its own use for Ctrl-C.
    return run_at_terminal(options, std::move(jobs), !options.boot.kernel.empty() && isatty(STDIN_FILENO) != 0);
}

} // namespace coffer::cli
