#pragma once

#include "platform/cli/options.hpp"
#include "platform/cli/runner.hpp"

#include <set>

namespace coffer::cli {

/// Turns platforms' names into setups, and checks every setting against the machines that it is for before any runs.
class Selection {
public:
    explicit Selection(const Options& options) : options_(options) {}

    struct Chosen {
        bench::Setup setup;
        std::uint64_t pmem_bytes;
    };
    /// The platforms of -p, or else that of the saved state, or else the `usual`, or else all. --set overrides
    /// `settings`, which override the platform's own. `origin` is where those come from, for messages.
    std::vector<Chosen> choose(const std::vector<std::string>& usual = {}, const kit::Settings& settings = {},
                               const std::string& origin = "");

    /// Throws InputError for a name in --set, or a drive's firmware, that suits none of the platforms chosen so far.
    void finish() const;

private:
    const Survey& surveyed(const bench::Setup& setup);

    const Options& options_;
    std::map<std::pair<std::string, kit::Settings>, Survey> surveys_;
    std::set<std::string> platforms_;
    kit::Settings known_; ///< Their parameters
};

} // namespace coffer::cli
