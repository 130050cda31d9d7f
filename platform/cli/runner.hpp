#pragma once

#include "platform/bench/setup.hpp"
#include "platform/instruments/instrument.hpp"
#include "platform/report/result.hpp"

namespace coffer::bench {
class Bench;
}

namespace coffer::cli {

/// One run: a machine, and what to do on its bench's thread.
struct Job {
    std::string scenario;
    bench::Setup setup;
    std::function<void(bench::Bench&, report::Result&)> body;
    /// Afterwards, outside its process and still in its slot.
    std::function<void(const Job&, report::Result&)> follow_up = {};
    /// What `instrument` has attached, and the number by which they know this run.
    instruments::Instruments instruments = {};
    std::size_t number = 0, count = 1;
};

/// Attaches the command's instruments to all of its jobs.
std::vector<Job> instrument(std::vector<Job> jobs, const instruments::Instruments& instruments);

/// Runs each job in a process of its own, so that a crash fails only that one. Each takes one of the `slots`, and those
/// that no job is waiting for go to explorations. Jobs that save a state run one at a time. `finished` is called for
/// each in the order given, just after whatever it printed. Long runs show a progress line at a terminal.
void run_jobs(const std::vector<Job>& jobs, unsigned slots, const std::function<void(report::Result)>& finished);

/// Runs one job that has the terminal to itself.
report::Result run_attached(const Job& job);
/// Runs one job, and discards what it prints.
report::Result run_quietly(const Job& job);

/// What building a machine shows, without running it.
struct Survey {
    kit::Settings parameters;
    std::uint64_t pmem_bytes; ///< Zero if it has none
};
/// Throws InputError if the machine cannot be built.
Survey survey(const bench::Setup& setup);

/// Boots a new machine to learn the size that its host sees, which a scheme's metadata may lessen. It is the drive's
/// own if that fails, and zero if there is no drive.
std::uint64_t drive_blocks(bench::Setup setup);

} // namespace coffer::cli
