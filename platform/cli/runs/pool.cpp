#include "platform/cli/runs/pool.hpp"

#include "platform/cli/runs/evidence.hpp"
#include "platform/cli/runs/progress_line.hpp"
#include "platform/cli/runs/simulation.hpp"
#include "platform/support/interruption.hpp"

#include <algorithm>
#include <list>
#include <poll.h>

namespace coffer::cli {
namespace {

using report::Outcome;
using support::Interruption;
using Clock = std::chrono::steady_clock;

bool is_interactive(const Job& job) {
    return std::ranges::any_of(job.instruments, &instruments::Instrument::is_interactive);
}

/// A job in progress.
class Running {
public:
    Running(std::size_t index, Job job, const Options& options)
        : number(index), job_(std::move(job)), options_(options) {
        start(job_);
    }

    const std::size_t number;

    pollfd ending() const { return {fork_->descriptor(), POLLIN, 0}; }

    /// Stops it if it is past a limit.
    void watch() {
        if (Interruption::has_come())
            stop(Outcome::interrupted, "it was interrupted");
        else if (options_.memory_limit && fork_->memory() > options_.memory_limit->count)
            stop(Outcome::crashed,
                 fmt::format("it was stopped at the memory limit of {}; raise --memory-limit if it needs more",
                             kit::to_text(*options_.memory_limit)));
        else if (options_.time_limit && Clock::now() - started_ > *options_.time_limit && !is_interactive(job_))
            stop(Outcome::crashed,
                 fmt::format("it was stopped at the time limit of {}; raise --time-limit if it needs longer",
                             kit::to_text(*options_.time_limit)));
    }

    /// Once its process is ending. Nothing, if another has begun in its place to keep the state of a cut.
    std::optional<report::Result> finish() {
        const support::Fork::Ending ending = fork_->collect();
        report::Result result = result_of(ending, job_);
        if (stopped_ && !ending.crash.empty()) {
            result.end(stopped_->first, stopped_->second);
            job_.command = job_.command.with(options_.command, {"time-limit", "memory-limit"});
        }

        if (failed_at_cut_) {
            evidence_.note_cut(*failed_at_cut_, result);
            result = std::move(*failed_at_cut_);
        } else if (!result.failed_cut.empty()) {
            start(evidence_.up_to_cut(job_, failed_at_cut_.emplace(std::move(result))));
            return std::nullopt;
        }
        evidence_.keep(job_, result);
        return result;
    }

private:
    void start(const Job& job) {
        stopped_.reset();
        started_ = Clock::now();
        fork_.emplace(support::Fork::Output::held).set_apart();
        if (fork_->is_child())
            simulate(*fork_, job);
    }

    void stop(Outcome outcome, std::string reason) {
        if (!stopped_)
            stopped_.emplace(outcome, std::move(reason));
        fork_->kill();
    }

    Job job_;
    const Options& options_;
    Evidence evidence_{job_, options_.out};
    std::optional<support::Fork> fork_;
    Clock::time_point started_;
    std::optional<std::pair<Outcome, std::string>> stopped_;
    std::optional<report::Result> failed_at_cut_;
};

/// Waits a moment for runs to end, and passes on those that have.
void attend(std::list<Running>& running, const std::function<void(std::size_t, report::Result)>& ended) {
    std::vector<pollfd> endings;
    for (const Running& run : running)
        endings.push_back(run.ending());
    poll(endings.data(), endings.size(), ProgressLine::refresh_ms);
    auto ending = endings.begin();
    std::erase_if(running, [&](Running& run) {
        if ((ending++)->revents == 0)
            return run.watch(), false;
        std::optional<report::Result> result = run.finish();
        if (result)
            ended(run.number, std::move(*result));
        return result.has_value();
    });
}

} // namespace

void run_here(const Options& options, const std::vector<Job>& jobs, const Finished& finished) {
    const bool in_turn = options.setup.saves_state || std::ranges::any_of(jobs, is_interactive);
    const unsigned at_once = in_turn ? 1 : std::min<std::size_t>(options.jobs, jobs.size());
    support::SpareSlots spare(options.jobs - at_once);
    ProgressLine line(jobs.size());
    std::list<Running> running;
    std::map<std::size_t, report::Result> held;
    for (std::size_t started = 0, reported = 0, unfinished = jobs.size(); reported < jobs.size();) {
        for (; started < jobs.size() && Interruption::has_come(); ++started)
            (held[started] = jobs[started].planned()).end(Outcome::interrupted, "it had not begun at the interruption");
        for (; started < jobs.size() && running.size() < at_once; ++started) {
            Job job = jobs[started];
            job.setup.progress = &line.begin(started, job.setup.platform);
            job.setup.spare_slots = &spare;
            running.emplace_back(started, std::move(job), options);
        }
        attend(running, [&](std::size_t number, report::Result result) {
            held[number] = std::move(result);
            line.end(number);
            if (--unfinished < at_once)
                spare.give();
        });
        for (; held.contains(reported); held.erase(reported++)) {
            line.clear();
            finished(std::move(held[reported]));
        }
        line.show();
    }
}

} // namespace coffer::cli
