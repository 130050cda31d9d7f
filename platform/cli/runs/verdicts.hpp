#pragma once

#include "platform/cli/options.hpp"
#include "platform/report/baseline.hpp"

#include <set>

namespace coffer::cli {

/// Gathers a command's results, tells the user of each, and writes the files that were asked for.
class Verdicts {
public:
    /// Throws InputError for a baseline that cannot be used, so that no run is made in vain.
    Verdicts(const Options& options, Command whole);

    report::Results results;

    /// Keeps it, and prints its output and a line. For bad input that is one message on standard error, however many
    /// runs meet it.
    void announce(report::Result result);

    /// Checks or updates the baseline, counts the runs aloud if there is a `summary`, writes the files, and returns the
    /// exit status.
    int conclude(bool summary = false);

private:
    void apply_baseline();
    void summarise() const;
    void write_files() const;

    const Options& options_;
    const Command whole_;
    std::optional<report::Baseline> baseline_;
    std::set<std::string> said_;
};

} // namespace coffer::cli
