#include "platform/cli/runs/slurm.hpp"

#include "platform/cli/runs/progress_line.hpp"
#include "platform/report/json.hpp"
#include "platform/report/shards.hpp"
#include "platform/support/files.hpp"
#include "platform/support/interruption.hpp"
#include "platform/support/shell.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <poll.h>
#include <set>
#include <sstream>

namespace coffer::cli {
namespace {

namespace fs = std::filesystem;
using report::Outcome;
using report::Result;
using support::Interruption;
using Clock = std::chrono::steady_clock;
using Tasks = std::set<std::uint64_t>;

constexpr int most_attempts = 3;
constexpr auto longest_silence = 10min; ///< Of a controller that is restarting, say

std::string new_folder() {
    std::string name = "coffer-slurm-XXXXXX";
    if (mkdtemp(name.data()) == nullptr)
        throw kit::InputError("Slurm's tasks need a working folder that can be written: {}", std::strerror(errno));
    return name;
}

std::string script_for(const Options& options, std::uint64_t tasks, const std::string& folder) {
    Command command = options.command.essence();
    for (const char* name : {"time-limit", "memory-limit", "out", "jobs"})
        if (options.command.options.contains(name))
            command.options[name] = options.command.options.at(name);
    return fmt::format(
        "#!/bin/sh\nexec env {} --shard \"$SLURM_ARRAY_TASK_ID/{}\" --json \"{}/$SLURM_ARRAY_TASK_ID.json\"{}\n",
        with_own_path(command.text(), own_variables()), tasks, folder,
        command.options.contains("jobs") ? "" : " --jobs \"${SLURM_CPUS_ON_NODE:-1}\"");
}

class Array {
public:
    Array(const Options& options, const report::Runs& planned)
        : options_(options), planned_(planned), plan_(report::digest_of_plan(planned)),
          tasks_(std::min(options.slurm_tasks, planned.size())), line_(planned.size()) {
        for (std::uint64_t task = 1; task <= tasks_; ++task)
            wanted_.insert(task);
        for (const Result* run : planned)
            results_.push_back(*run);
    }

    std::vector<Result> run() {
        support::write_file(fs::path(name_) / "task.sh", script_for(options_, tasks_, name_));
        for (int attempt = 1; attempt <= most_attempts && !wanted_.empty() && !Interruption::has_come(); ++attempt) {
            line_.clear();
            if (attempt > 1)
                fmt::print(stderr, "note: Slurm's tasks {} left no results; trying them again\n",
                           fmt::join(wanted_, ", "));
            if (const support::Said said = submit(); !said.succeeded && attempt == 1) {
                fs::remove_all(name_);
                throw kit::InputError("--executor slurm: {}", said.text);
            }
            await();
        }
        for (const std::uint64_t task : wanted_)
            give_up(task);
        if (wanted_.empty() || Interruption::has_come())
            fs::remove_all(name_);
        return std::move(results_);
    }

private:
    report::Shard shard_of(std::uint64_t task) const { return {task, tasks_, planned_.size()}; }
    fs::path file_of(std::uint64_t task, const char* kind) const { return fmt::format("{}/{}.{}", name_, task, kind); }

    support::Said submit() const {
        const std::string array = fmt::format("{}", fmt::join(wanted_, ","));
        return support::ask_shell(fmt::format(
            "sbatch --job-name={0} --array={1} {2}--output={0}/%a.log --open-mode=append {0}/task.sh", name_, array,
            options_.command.options.contains("jobs") ? fmt::format("--cpus-per-task={} ", options_.jobs) : ""));
    }

    /// Nothing, if Slurm does not answer.
    std::optional<Tasks> queued() const {
        const support::Said said = support::ask_shell("squeue --noheader --array --format=%K --name=" + name_);
        Tasks tasks;
        std::istringstream lines(said.text);
        for (std::string line; std::getline(lines, line);)
            tasks.insert(std::strtoull(line.c_str(), nullptr, 10));
        tasks.erase(0); // A warning
        return said.succeeded ? std::optional(tasks) : std::nullopt;
    }

    /// Until the queue has none of the tasks. It is asked less and less often, as others use it too.
    void await() {
        const Clock::time_point start = Clock::now();
        Tasks pending = wanted_;
        for (Clock::time_point answered = start; !pending.empty();) {
            const auto until = Clock::now() + std::min<Clock::duration>(1s + (Clock::now() - start) / 20, 30s);
            do {
                poll(nullptr, 0, ProgressLine::refresh_ms);
                line_.show();
            } while (Clock::now() < until && !Interruption::has_come());
            if (Interruption::has_come())
                support::ask_shell("scancel --name=" + name_);

            std::optional<Tasks> still = queued();
            if (still)
                answered = Clock::now();
            else if (Clock::now() - answered > (Interruption::has_come() ? 5s : longest_silence))
                still.emplace();
            std::erase_if(pending,
                          [&](std::uint64_t task) { return still && !still->contains(task) && (collect(task), true); });
        }
    }

    /// A task that Slurm has cancelled leaves the results that it had.
    void collect(std::uint64_t task) {
        report::Results found;
        try {
            found = report::read_results(file_of(task, "json"));
        } catch (const kit::InputError&) {
            return;
        }
        if (!found.shard || found.shard->plan != plan_)
            return;
        const bool is_whole = std::ranges::count(found.runs, Outcome::interrupted, &Result::outcome) == 0;
        for (std::size_t nth = 0; nth < found.runs.size(); ++nth) {
            const std::size_t place = shard_of(task).place_of(nth);
            if (found.runs[nth].outcome == Outcome::interrupted || !made_.insert(place).second)
                continue;
            results_[place] = std::move(found.runs[nth]);
            line_.end(place);
        }
        if (is_whole)
            wanted_.erase(task);
    }

    void give_up(std::uint64_t task) {
        for (std::size_t nth = 0; nth < shard_of(task).size(); ++nth) {
            const std::size_t place = shard_of(task).place_of(nth);
            if (made_.contains(place))
                continue;
            if (Interruption::has_come())
                results_[place].end(Outcome::interrupted, "it was interrupted");
            else
                results_[place].end(Outcome::crashed,
                                    fmt::format("its task on Slurm was lost {} times, or saw other files; see {}",
                                                most_attempts, file_of(task, "log").string()));
        }
    }

    const Options& options_;
    const report::Runs& planned_;
    const std::string plan_;
    const std::uint64_t tasks_;
    const std::string name_ = new_folder(); ///< Of the array too
    ProgressLine line_;
    Tasks wanted_;
    std::vector<Result> results_;
    std::set<std::size_t> made_;
};

} // namespace

void run_on_slurm(const Options& options, const report::Runs& planned, const Finished& finished) {
    std::vector<Result> results = Array(options, planned).run();
    for (Result& result : results)
        finished(std::move(result));
}

} // namespace coffer::cli
