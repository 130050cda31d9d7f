#pragma once

#include "platform/cli/options.hpp"

#include <set>

namespace coffer::cli {

/// The files that these files and folders stand for, each once.
std::vector<std::filesystem::path> scenario_files(const Words& inputs);

/// Chooses scenarios by their names and tags.
class ScenarioFilter {
public:
    explicit ScenarioFilter(const Options::Filter& wanted) : wanted_(wanted) {}

    bool admits(const std::string& file, const std::string& name, const Words& tags);
    /// Throws InputError if it has admitted none, or has never seen a name or tag that was asked for.
    void finish() const;

private:
    const Options::Filter& wanted_;
    Words names_;
    std::set<std::string> tags_, parts_found_;
    bool has_admitted_ = false;
};

} // namespace coffer::cli
