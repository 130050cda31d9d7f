#pragma once

#include "platform/cli/options.hpp"
#include "platform/cli/runs/job.hpp"

namespace coffer::cli {

/// All the runs of one command, in the order of their results.
class Campaign {
public:
    explicit Campaign(const Options& options) : options_(options) {}

    /// Throws InputError if there are too many.
    void add(Job job);

    /// Makes the runs, or this shard's, here or on Slurm. Returns the exit status.
    int carry_out();

private:
    report::Shard keep_shard(report::Shard shard);

    const Options& options_;
    Command whole_ = options_.command.essence();
    std::vector<Job> jobs_;
};

} // namespace coffer::cli
