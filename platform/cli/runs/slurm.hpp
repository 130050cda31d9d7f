#pragma once

#include "platform/cli/options.hpp"
#include "platform/cli/runs/job.hpp"
#include "platform/report/shards.hpp"

namespace coffer::cli {

/// Makes the command's runs as a job array whose tasks are its shards. The nodes must share the working folder, and see
/// this program at the same path. A task that leaves no results is submitted again, and in the end its runs are errors.
/// An interruption cancels the array. Throws InputError if Slurm refuses it.
void run_on_slurm(const Options& options, const Command& whole, const report::Plan& planned, const Finished& finished);

} // namespace coffer::cli
