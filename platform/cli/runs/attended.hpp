#pragma once

#include "platform/cli/options.hpp"
#include "platform/cli/runs/job.hpp"

namespace coffer::cli {

/// Runs jobs one after another, each with the standard streams to itself. With `raw`, every key goes to the guest. The
/// exit status is the greatest that a guest gave, or else that of the verdicts.
int run_at_terminal(const Options& options, std::vector<Job> jobs, bool raw);

} // namespace coffer::cli
