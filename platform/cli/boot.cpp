#include "platform/bench/terminal.hpp"
#include "platform/cli/commands.hpp"
#include "platform/cli/selection.hpp"

namespace coffer::cli {
namespace {

void boot_on(bench::Bench& bench, report::Result& result) {
    result.guest_status = bench::boot_at_terminal(bench);
    if (result.guest_status != 0)
        throw kit::Failure("the firmware finished with status {}", result.guest_status);
}

} // namespace

int boot(const Options& options) {
    Selection selection(options);
    const std::vector<Selection::Chosen> chosen = selection.choose({"ssd-plain"}, {{"sim.watchdog", "10s"}});
    selection.finish();

    // Standard output is the guest's alone.
    Verdicts verdicts;
    int guest_status = 0;
    for (const Selection::Chosen& platform : chosen) {
        const std::string name = std::filesystem::path(platform.setup.host_firmware).filename();
        const report::Result result = run_attached({name, platform.setup, boot_on});
        if (result.outcome != report::Outcome::passed)
            fmt::print(stderr, "coffer: {}\n", result.message);
        guest_status = std::max(guest_status, result.guest_status);
        verdicts.keep(result);
    }
    const int status = verdicts.conclude(options);
    return guest_status != 0 ? std::min(guest_status, 255) : status;
}

} // namespace coffer::cli
