#pragma once

#include "platform/cli/options.hpp"
#include "platform/cli/runner.hpp"

namespace coffer::cli {

/// Runs a scenario's `body` as --cut asks, if it does, and notes in the result a cut that made it fail.
void run_with_cuts(bench::Bench& bench, report::Result& result, const std::function<void()>& body);

/// For a run that failed at a cut: runs it again as far as that cut to keep the state, and adds to its message where
/// that is, and the command that replays the cut. The copy that failed had recovered, so it no longer had that state.
void follow_up_cut(const Options& options, const std::filesystem::path& file, Job job, report::Result& result);

} // namespace coffer::cli
