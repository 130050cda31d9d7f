#include "platform/cli/failed_cut.hpp"

#include "models/kit/checksum.hpp"
#include "platform/bench/bench.hpp"
#include "platform/bench/state_folder.hpp"

#include <unistd.h>

namespace coffer::cli {
namespace {

namespace fs = std::filesystem;

std::string for_shell(std::string_view word) {
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || std::string_view("_-+=.,:/").find(letter) != std::string_view::npos;
    };
    if (!word.empty() && std::ranges::all_of(word, is_plain))
        return std::string(word);
    std::string quoted = "'";
    for (const char letter : word)
        quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    return quoted + "'";
}

/// Scenarios take their sizes from these.
std::string own_variables() {
    std::string assignments;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text = *entry, name = text.substr(0, text.find('=') + 1);
        if (name.starts_with("COFFER_"))
            assignments += fmt::format("{}{} ", name, for_shell(text.substr(name.size())));
    }
    return assignments;
}

std::string replay_command(const Options& options, const fs::path& file, const Job& job, const report::Result& result) {
    std::string command =
        fmt::format("{}{} run {}", own_variables(), for_shell(fs::read_symlink("/proc/self/exe").string()),
                    for_shell((file.string().starts_with('-') ? "." / file : file).string()));
    const auto add = [&](std::string_view option, const std::string& value) {
        command += fmt::format(" --{}{}{}", option, value.starts_with('-') ? '=' : ' ', for_shell(value));
    };
    if (!result.scenario.empty())
        add("scenario", result.scenario);
    add("platform", result.platform);
    add("timing", result.timing);
    add("seed", std::to_string(result.seed));
    for (const auto& [name, value] : options.setup.settings)
        if (result.parameters.contains(name))
            add("set", fmt::format("{}={}", name, value));
    if (options.setup.ssd_firmware != bench::Setup{}.ssd_firmware && job.setup.parts.drive)
        add("ssd-firmware", options.setup.ssd_firmware);
    if (!job.setup.state.empty())
        add("state-from", job.setup.state);
    add("cut", result.failed_cut);
    return command;
}

} // namespace

void run_with_cuts(bench::Bench& bench, report::Result& result, const std::function<void()>& body) {
    const bench::Bench::Explorations& explorations = bench.explorations;
    const std::optional<bench::CutAddress>& wanted = bench.setup.only_cut;
    try {
        body();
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

void follow_up_cut(const Options& options, const fs::path& file, Job job, report::Result& result) {
    if (result.failed_cut.empty())
        return;
    if (std::exchange(job.setup.saves_state, false) &&
        !bench::StateFolder::platform_in(job.setup.state)) // --state began with a new machine.
        job.setup.state.clear();
    const std::string command = replay_command(options, file, job, result);
    const fs::path folder = options.keep / fmt::format("{}-{:08x}", result.platform, kit::checksum(view_of(command)));
    job.setup.only_cut = bench::CutAddress::parse(result.failed_cut);
    job.setup.state_at_cut = folder;
    job.instruments.clear(); // They have seen this run already.

    const report::Result again = run_quietly(job);
    const bool kept = again.outcome == report::Outcome::passed;
    result.message += fmt::format("\n  state before recovery: {}\n  replay: {}",
                                  kept ? for_shell(folder.string()) : "not kept, as " + again.message, command);
}

} // namespace coffer::cli
