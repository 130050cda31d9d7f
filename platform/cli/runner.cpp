#include "platform/cli/runner.hpp"

#include "platform/bench/bench.hpp"
#include "platform/cli/progress_line.hpp"
#include "platform/support/fork.hpp"

#include <list>
#include <poll.h>

namespace coffer::cli {
namespace {

report::Result blank_result(const Job& job) {
    return {job.scenario, job.setup.platform, job.setup.approximately_timed ? "at" : "lt", job.setup.seed};
}

/// In a child. The bench outlives the reply, as SystemC cannot take a design apart.
[[noreturn]] void with_bench(const support::Fork& fork, const Job& job,
                             const std::function<void(bench::Bench&, report::Result&)>& use) {
    report::Result result = blank_result(job);
    std::unique_ptr<bench::Bench> bench;
    std::size_t attached = 0;
    result.attempt([&] {
        bench = std::make_unique<bench::Bench>(job.setup);
        for (const kit::ParameterInfo& parameter : bench->machine.registry.parameters)
            result.parameters[parameter.name] = parameter.value;
        for (; attached < job.instruments.size(); ++attached)
            job.instruments[attached]->attach(*bench, {job.number, job.count, job.scenario, job.setup.platform});
        use(*bench, result);
    });
    if (bench)
        result.metrics.merge(bench->machine.registry.metrics());
    for (const auto& instrument : std::span(job.instruments).first(attached))
        result.attempt([&] { instrument->detach(*bench); });
    for (const auto& instrument : std::span(job.instruments).first(attached))
        instrument->ended(result.guest_status != 0 ? std::min(result.guest_status, 255)
                                                   : report::exit_status(result.outcome));
    fork.reply(report::pack(result));
}

[[noreturn]] void simulate(const support::Fork& fork, const Job& job) {
    with_bench(fork, job,
               [&](bench::Bench& bench, report::Result& result) { bench.run([&] { job.body(bench, result); }); });
}

report::Result result_of(const support::Fork::Ending& ending, const Job& job) {
    if (ending.crash.empty())
        return report::unpack(ending.reply);
    report::Result result = blank_result(job);
    result.outcome = report::Outcome::crashed;
    result.message = "the simulator crashed: " + ending.crash;
    return result;
}

report::Result run_alone(const Job& job, support::Fork::Output output) {
    support::Fork fork(output);
    if (fork.is_child())
        simulate(fork, job);
    return result_of(fork.collect(), job);
}

/// A job in progress.
class Running {
public:
    Running(std::size_t index, Job job, bench::Progress& progress, support::SpareSlots& spare)
        : number(index), job_(std::move(job)) {
        job_.setup.progress = &progress;
        job_.setup.spare_slots = &spare;
        if (fork_.is_child())
            simulate(fork_, job_);
    }

    const std::size_t number;

    pollfd ending() const { return {fork_.descriptor(), POLLIN, 0}; }
    std::pair<report::Result, std::string> finish() {
        support::Fork::Ending ending = fork_.collect();
        report::Result result = result_of(ending, job_);
        if (job_.follow_up)
            job_.follow_up(job_, result);
        return {std::move(result), std::move(ending.output)};
    }

private:
    Job job_;
    support::Fork fork_{support::Fork::Output::held};
};

} // namespace

std::vector<Job> instrument(std::vector<Job> jobs, const instruments::Instruments& instruments) {
    for (const auto& instrument : instruments) {
        for (const Job& job : jobs)
            instrument->preview(job.setup);
        instrument->expect(jobs.size());
    }
    for (std::size_t number = 0; number < jobs.size(); ++number) {
        jobs[number].instruments = instruments;
        jobs[number].number = number;
        jobs[number].count = jobs.size();
    }
    return jobs;
}

void run_jobs(const std::vector<Job>& jobs, unsigned slots, const std::function<void(report::Result)>& finished) {
    const bool in_turn = std::ranges::any_of(jobs, [](const Job& job) {
        return job.setup.saves_state || std::ranges::any_of(job.instruments, &instruments::Instrument::is_interactive);
    });
    const unsigned at_once = in_turn ? 1 : std::min<std::size_t>(slots, jobs.size());
    support::SpareSlots spare(slots - at_once);
    ProgressLine line(jobs.size());
    std::list<Running> running;
    std::map<std::size_t, std::pair<report::Result, std::string>> held;
    for (std::size_t started = 0, reported = 0, unfinished = jobs.size(); reported < jobs.size();) {
        for (; started < jobs.size() && running.size() < at_once; ++started)
            running.emplace_back(started, jobs[started], line.begin(started, jobs[started].setup.platform), spare);

        std::vector<pollfd> endings;
        for (const Running& run : running)
            endings.push_back(run.ending());
        poll(endings.data(), endings.size(), ProgressLine::refresh_ms);
        auto ending = endings.begin();
        std::erase_if(running, [&](Running& run) {
            if ((ending++)->revents == 0)
                return false;
            held[run.number] = run.finish();
            line.end(run.number);
            if (--unfinished < at_once)
                spare.give();
            return true;
        });

        for (; held.contains(reported); held.erase(reported++)) {
            line.clear();
            fmt::print("{}", held[reported].second);
            finished(std::move(held[reported].first));
            std::fflush(stdout);
        }
        line.show();
    }
}

report::Result run_attached(const Job& job) {
    return run_alone(job, support::Fork::Output::shared);
}

report::Result run_quietly(const Job& job) {
    return run_alone(job, support::Fork::Output::held);
}

Survey survey(const bench::Setup& setup) {
    const Job job{.setup = setup};
    support::Fork fork;
    if (fork.is_child())
        with_bench(fork, job, [](bench::Bench& bench, report::Result& result) {
            if (bench.pmem)
                result.record("bytes", static_cast<double>(bench.pmem->size()));
        });
    report::Result result = result_of(fork.collect(), job);
    if (result.outcome == report::Outcome::crashed)
        throw std::runtime_error(fmt::format("building {}", setup.platform));
    if (result.outcome != report::Outcome::passed)
        throw kit::InputError("{}", result.message);
    return {std::move(result.parameters), static_cast<std::uint64_t>(result.metrics["bytes"])};
}

std::uint64_t drive_blocks(bench::Setup setup) {
    setup.state.clear();
    setup.saves_state = false;
    const auto ask = [](bench::Bench& bench, report::Result& result) {
        result.record("blocks", static_cast<double>(bench.machine.drives.front().geometry.sectors_per_namespace()));
        bench.power.on();
        result.metrics["blocks"] = static_cast<double>(bench.agent.monitor.drive().blocks);
    };
    return setup.parts.drive ? static_cast<std::uint64_t>(run_attached({"", setup, ask}).metrics["blocks"]) : 0;
}

} // namespace coffer::cli
