#pragma once

#include "platform/cli/options.hpp"
#include "platform/report/result.hpp"

#include <set>

namespace coffer::cli {

// Each returns the program's exit status.
int list(const Options& options);
int describe(const Options& options);
int run(const Options& options);
int replay(const Options& options);
int boot(const Options& options);
int import_disk(const Options& options);
int export_disk(const Options& options);
int inspect_state(const Options& options);

/// Gathers a command's results, and tells the user of each.
class Verdicts {
public:
    /// A line on standard output, or for bad input one message on standard error however many runs meet it.
    void announce(const report::Result& result);
    void keep(const report::Result& result) { results_.push_back(result); }
    const std::vector<report::Result>& results() const { return results_; }

    /// Writes --json, and returns the exit status.
    int conclude(const Options& options) const;

private:
    std::vector<report::Result> results_;
    std::set<std::string> said_;
};

void write_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);

} // namespace coffer::cli
