#pragma once

#include "platform/cli/runs/job.hpp"
#include "platform/support/spool.hpp"

namespace coffer::cli {

/// What one run leaves behind if it fails: a folder with its logs and its machine's state.
class Evidence {
public:
    /// Prepares the job, and clears away what an earlier failure of the same run left. Without `out`, only the state
    /// of a cut that fails is kept.
    Evidence(Job& job, const std::filesystem::path& out);

    /// For a run that failed at a cut: one that goes as far as that cut, and saves the state. The copy that failed had
    /// recovered, so it no longer had it.
    Job up_to_cut(Job job, const report::Result& failed) const;
    /// Adds to the failure where that state is.
    void note_cut(report::Result& failed, const report::Result& again) const;

    /// Of a run that has failed: writes its logs, and gives its result their folder and a command that changes nothing.
    void keep(const Job& job, report::Result& result) const;

private:
    std::filesystem::path folder_;
    std::optional<support::Spool> log_;
};

} // namespace coffer::cli
