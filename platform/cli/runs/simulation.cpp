#include "platform/cli/runs/simulation.hpp"

#include "platform/bench/scheme_use.hpp"
#include "platform/report/json.hpp"
#include "platform/support/files.hpp"
#include "platform/support/firmware.hpp"
#include "platform/support/worker_pool.hpp"

#include <iomanip>
#include <sstream>

namespace coffer::cli {
namespace {

void gather(const bench::Bench& bench, report::Result& result) {
    result.metrics.merge(bench.machine.registry.metrics());
    result.latencies = {{"io", bench.measurement.io.transfers().coarse()},
                        {"mem", bench.measurement.memory.transfers().coarse()}};
    result.timeline = bench.measurement.timeline.columns();
    std::erase_if(result.latencies, [](const auto& kind) { return kind.second.empty(); });
    for (const auto& [name, path] : support::firmware_used())
        if (!result.firmware.contains(name))
            result.firmware[name] = support::sha256_of_file(path);
}

/// In a child, which must then reply and so end. The bench is left as it is, as SystemC cannot take a design apart.
report::Result with_bench(const Job& job, const std::function<void(bench::Bench&, report::Result&)>& use) {
    report::Result result = job.planned();
    bench::Bench* bench = nullptr;
    std::size_t attached = 0;
    result.attempt([&] {
        bench = new bench::Bench(job.setup);
        for (const kit::ParameterInfo& parameter : bench->machine.registry.parameters)
            result.parameters[parameter.name] = parameter.value;
        for (; attached < job.instruments.size(); ++attached)
            job.instruments[attached]->attach(*bench, {job.number, job.count, result.scenario, job.setup.platform});
        use(*bench, result);
    });
    if (bench)
        gather(*bench, result);
    for (const auto& instrument : std::span(job.instruments).first(attached))
        result.attempt([&] { instrument->detach(*bench); });
    for (const auto& instrument : std::span(job.instruments).first(attached))
        instrument->ended(result.guest_status != 0 ? std::min(result.guest_status, 255)
                                                   : report::exit_status(result.outcome));
    return result;
}

/// In a copy, so that the run ends just as it would have without this.
void keep_state(bench::Bench& bench, const std::filesystem::path& folder) {
    support::Fork copy(support::Fork::Output::held);
    if (copy.is_child()) {
        report::Result().attempt([&] {
            bench.supervisor.on_fault = {};
            bench.power.disarm();
            bench.power.cut();
            bench.save(folder);
        });
        copy.reply("done");
    }
    copy.collect();
}

void carry_out(const Job& job, bench::Bench& bench, report::Result& result) {
    std::exception_ptr failure; // SystemC's threads share the handlers' state, so none may wait within one.
    try {
        job.body(bench, result);
        bench.require_clean();
        if (bench.marks.is_warming_up() && result.has_passed())
            result.end(report::Outcome::bad_input,
                       "it was to fast-forward to a mark, and ended without one; call sim.measure(), or have the guest "
                       "write \"begin\" to /dev/coffer-mark");
        if (const std::string_view rule = bench.guest.broken_rule(); !rule.empty())
            result.add_notes(
                {fmt::format("the guest's NVMe driver {}, so its reads were not checked after that", rule)});
        result.add_notes(bench::notes_on_scheme_use(bench));
        return;
    } catch (const kit::Failure&) {
        failure = std::current_exception();
    }
    if (!job.state_on_failure.empty() && result.failed_cut.empty())
        keep_state(bench, job.state_on_failure);
    std::rethrow_exception(failure);
}

/// At the end of a warm-up, the run becomes that of one point of the sweep. Returns the delays that it has there.
kit::Settings take_point(const Job& job, report::Result& result) {
    const report::Result planned = job.planned();
    result.sweep = planned.sweep;
    result.command = planned.command;
    result.compare_command = planned.compare_command;
    for (const auto& [name, value] : job.setup.swept_delays)
        result.parameters[name] = planned.parameters.at(name);
    return job.setup.swept_delays;
}

report::Result run_alone(const Job& job, support::Fork::Output output) {
    support::Fork fork(output);
    if (fork.is_child())
        simulate(fork, job);
    return result_of(fork.collect(), job);
}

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

void simulate(const support::Fork& fork, const Job& job) {
    fork.reply(report::pack(with_bench(job, [&](bench::Bench& bench, report::Result& result) {
        bench.marks.branch = [&] { return take_point(job, result); };
        bench.run([&] { carry_out(job, bench, result); });
    })));
}

bool share_warm_up(const Job& one, const Job& other) {
    const auto before_mark = [](const Job& job) {
        const bench::Setup& setup = job.setup;
        return std::tie(job.blank.file, job.blank.scenario, setup.platform, setup.settings, setup.approximately_timed,
                        setup.seed, setup.ssd_firmware);
    };
    const auto may_branch = [](const Job& job) {
        return !job.setup.swept_delays.empty() && job.instruments.empty() && !job.changes_its_inputs;
    };
    return may_branch(one) && may_branch(other) && before_mark(one) == before_mark(other);
}

void simulate_branches(const support::Fork& fork, const std::vector<Job>& jobs) {
    const Job& first = jobs.front();
    support::WorkerPool workers(first.setup.spare_slots);
    const support::Fork* copy = nullptr;
    std::ostringstream results;
    const auto branch = [&](report::Result& result) {
        for (const Job& job : jobs) {
            copy = workers.start([&](const support::Fork::Ending& ending) {
                results << std::quoted(report::pack(result_of(ending, job)));
            });
            if (copy != nullptr)
                return take_point(job, result);
        }
        workers.wait_for_all();
        fork.reply(results.str());
    };
    const report::Result result = with_bench(first, [&](bench::Bench& bench, report::Result& own) {
        bench.marks.branch = [&] { return branch(own); };
        bench.run([&] { carry_out(first, bench, own); });
    });
    if (copy != nullptr)
        copy->reply(report::pack(result));
    fork.reply(" ");
}

std::vector<report::Result> results_of_branches(const support::Fork::Ending& ending) {
    std::vector<report::Result> results;
    std::istringstream reply(ending.crash.empty() ? ending.reply : "");
    for (std::string packed; reply >> std::quoted(packed);)
        results.emplace_back(report::unpack(packed)).output.insert(0, ending.output);
    return results;
}

report::Result result_of(const support::Fork::Ending& ending, const Job& job) {
    report::Result result = ending.crash.empty() ? report::unpack(ending.reply) : job.planned();
    if (!ending.crash.empty())
        result.end(report::Outcome::crashed, "the simulator crashed: " + ending.crash);
    result.output = ending.output;
    return result;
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
        fork.reply(report::pack(with_bench(job, [](bench::Bench& bench, report::Result& result) {
            if (bench.pmem)
                result.record("bytes", static_cast<double>(bench.pmem->size()));
            for (const auto& [name, change] : bench.machine.registry.delays)
                result.tags.push_back(name);
        })));
    report::Result result = result_of(fork.collect(), job);
    if (result.outcome == report::Outcome::crashed)
        throw kit::Error("building {} ({})", setup.platform, result.message);
    if (result.outcome != report::Outcome::passed)
        throw kit::InputError("{}", result.message);
    return {support::PackedSettings(result.parameters), support::PackedSettings(result.firmware),
            static_cast<std::uint64_t>(result.metrics["bytes"]), result.tags};
}

std::uint64_t drive_blocks(bench::Setup setup) {
    setup.state.clear();
    setup.saves_state = false;
    setup.precondition = bench::Precondition::none;
    const auto ask = [](bench::Bench& bench, report::Result& result) {
        result.record("blocks", static_cast<double>(bench.machine.drives.front().geometry.sectors_per_namespace()));
        bench.power.on();
        result.metrics["blocks"] = static_cast<double>(bench.agent.monitor.drive().sectors);
    };
    if (!setup.parts.drive)
        return 0;
    const report::Result result = run_attached({setup, ask});
    if (!result.metrics.contains("blocks"))
        throw kit::Failure("{}: its drive's size cannot be found: {}", setup.platform, result.message);
    return static_cast<std::uint64_t>(result.metrics.at("blocks"));
}

} // namespace coffer::cli
