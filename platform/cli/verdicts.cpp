#include "platform/cli/commands.hpp"

#include <cstring>
#include <fstream>

namespace coffer::cli {

void Verdicts::announce(const report::Result& result) {
    constexpr std::array words{"passed", "skipped", "FAILED", "ERROR", "ERROR"};
    keep(result);
    for (const std::string& note : result.notes)
        if (said_.insert(note).second)
            fmt::print("note: {}\n", note);
    std::fflush(stdout);
    if (result.outcome != report::Outcome::bad_input)
        fmt::print("{:<8}{} [{}]{}{}\n", words.at(static_cast<std::size_t>(result.outcome)), result.scenario,
                   result.platform, result.message.empty() ? "" : ": ", result.message);
    else if (said_.insert(result.message).second)
        fmt::print(stderr, "coffer: {}\n", result.message);
}

int Verdicts::conclude(const Options& options) const {
    if (!options.json.empty())
        write_file(options.json, [this](std::ostream& file) { file << report::to_json(results_); });
    report::Outcome worst = report::Outcome::passed;
    for (const report::Result& result : results_)
        worst = std::max(worst, result.outcome);
    return report::exit_status(worst);
}

void write_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write) {
    std::fflush(stdout);
    std::ofstream file(path, std::ios::binary);
    write(file);
    file.close();
    if (!file)
        throw kit::InputError("{}: cannot be written: {}", path.string(), std::strerror(errno));
}

} // namespace coffer::cli
