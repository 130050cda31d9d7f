#pragma once

#include "platform/bench/setup.hpp"
#include "platform/cli/command.hpp"
#include "platform/instruments/instrument.hpp"
#include "platform/report/result.hpp"

namespace coffer::cli {

/// One run: a machine, and what to do on its bench's thread.
struct Job {
    bench::Setup setup;
    std::function<void(bench::Bench&, report::Result&)> body;
    report::Result blank = {}; ///< What is known before it runs
    Command command = {};      ///< That makes this run alone
    std::filesystem::path state_on_failure = {};
    /// What `instrument` has attached, and the number by which they know this run.
    instruments::Instruments instruments = {};
    std::size_t number = 0, count = 1;
};

/// Is given a command's results one by one, in the order of its jobs.
using Finished = std::function<void(report::Result)>;

} // namespace coffer::cli
