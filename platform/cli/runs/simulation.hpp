#pragma once

#include "platform/cli/runs/job.hpp"
#include "platform/support/fork.hpp"

namespace coffer::cli {

/// Attaches the command's instruments to all of its jobs.
std::vector<Job> instrument(std::vector<Job> jobs, const instruments::Instruments& instruments);

/// In a child, so that a crash fails only this job.
[[noreturn]] void simulate(const support::Fork& fork, const Job& job);
/// In its parent.
report::Result result_of(const support::Fork::Ending& ending, const Job& job);

/// Whether they are the same run up to the end of a warm-up.
bool share_warm_up(const Job& one, const Job& other);
/// As `simulate`, for jobs that share their warm-up. That is simulated once, and each goes on from it in a copy.
[[noreturn]] void simulate_branches(const support::Fork& fork, const std::vector<Job>& jobs);
/// In its parent: a result for each job, or none at all if the warm-up failed.
std::vector<report::Result> results_of_branches(const support::Fork::Ending& ending);

/// Runs one job that has the terminal to itself.
report::Result run_attached(const Job& job);
/// Runs one job, and holds back what it prints.
report::Result run_quietly(const Job& job);

/// Throws InputError if the machine cannot be built.
Survey survey(const bench::Setup& setup);

/// Boots a new machine to learn the size that its host sees, which a scheme's metadata may lessen. It is the drive's
/// own if that fails, and zero if there is no drive.
std::uint64_t drive_blocks(bench::Setup setup);

} // namespace coffer::cli
