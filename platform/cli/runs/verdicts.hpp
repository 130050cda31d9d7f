#pragma once

#include "platform/cli/options.hpp"
#include "platform/report/baseline.hpp"
#include "platform/report/shelf.hpp"

#include <set>

namespace coffer::cli {

/// Gathers a command's results, tells the user of each, and writes the files that were asked for.
class Verdicts {
public:
    /// Throws InputError for a baseline that cannot be used, so that no run is made in vain.
    Verdicts(const Options& options, Command whole);

    /// The runs that were announced join it at the conclusion, if a baseline or a file needs them.
    report::Results results;

    const report::Shelf& announced() const { return announced_; }

    /// Keeps it, and prints its output and a line. For bad input that is one message on standard error, however many
    /// runs meet it.
    void announce(report::Result result);

    /// Checks or updates the baseline, counts the runs aloud if there is a `summary`, writes the files, and returns the
    /// exit status.
    int conclude(bool summary = false);

private:
    void apply_baseline();
    void gather();
    void summarise() const;
    void write_files();

    const Options& options_;
    const Command whole_;
    std::optional<report::Baseline> baseline_;
    std::set<std::string> said_;
    report::Shelf announced_;
    std::size_t gathered_ = 0; ///< How many of those are in `results`
    std::vector<report::Outcome> outcomes_;
};

} // namespace coffer::cli
