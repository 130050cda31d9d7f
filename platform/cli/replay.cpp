#include "platform/bench/player.hpp"
#include "platform/cli/commands.hpp"
#include "platform/cli/selection.hpp"
#include "platform/report/table.hpp"

#include <cstring>

namespace coffer::cli {
namespace {

/// One platform's rows of --latencies, which its process writes and the parent joins to the others'.
class LatencyRows {
public:
    LatencyRows() : file_(std::tmpfile(), std::fclose) {
        if (!file_)
            throw kit::InputError("--latencies needs a temporary file: {}", std::strerror(errno));
    }

    void add(const std::string& platform, std::uint64_t number, const bench::Disk::Request& request, Time arrival,
             Time latency) const {
        fmt::print(file_.get(), "{},{},{},{},{},{:.3f},{:.3f}\n", platform, number, bench::name_of(request.operation),
                   request.lba, request.blocks, to_ns(arrival), to_ns(latency));
    }

    void copy_to(std::ostream& out) const {
        std::rewind(file_.get());
        std::array<char, 65536> piece;
        while (const std::size_t length = std::fread(piece.data(), 1, piece.size(), file_.get()))
            out.write(piece.data(), static_cast<std::streamsize>(length));
    }

private:
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

void replay_on(bench::Bench& bench, workload::Workload& work, std::uint64_t warmup, const LatencyRows* rows,
               report::Result& result) {
    bench::PlayOptions playing{.warmup = warmup};
    if (rows != nullptr)
        playing.finished = [&bench, rows](std::uint64_t number, const auto& request, const auto& outcome) {
            rows->add(bench.setup.platform, number, request, bench.measurement.elapsed() - outcome.latency,
                      outcome.latency);
        };
    bench.power.on();
    const kit::Metrics io = bench::play(bench, work, playing);
    bench::let_drain(bench);
    bench.agent.monitor.require_no_findings(); // A trace asserts nothing, so wrong data fails it whatever the cause.
    if (io.at("io.verified_bytes") < io.at("io.read_bytes"))
        result.add_notes({"some blocks were neither prefilled nor verified: the state folder has them, from `coffer "
                          "boot` or a write that a cut left in doubt, and their contents are not known"});
}

} // namespace

int replay(const Options& options) {
    Selection selection(options);
    const std::vector<Selection::Chosen> chosen = selection.choose();
    selection.finish();

    // Opened once, for the smallest drive, so that every platform gets the same addresses.
    const std::string& path = options.inputs.front();
    const std::uint64_t blocks = std::ranges::min(chosen, {}, &Selection::Chosen::drive_blocks).drive_blocks;
    workload::Workload work = workload::open(path, {options.format, options.unit, blocks, options.setup.seed});
    if (work.requests && options.warmup >= *work.requests)
        throw kit::InputError("{}: it has {} requests, so --warmup {} leaves none to measure; lower it", path,
                              *work.requests, options.warmup);

    std::deque<LatencyRows> latencies;
    std::vector<Job> jobs;
    for (const Selection::Chosen& platform : chosen) {
        const LatencyRows* rows = options.latencies.empty() ? nullptr : &latencies.emplace_back();
        jobs.push_back({std::filesystem::path(path).filename(), platform.setup,
                        [&, rows](bench::Bench& bench, report::Result& result) {
                            result.describe(work);
                            replay_on(bench, work, options.warmup, rows, result);
                        }});
    }

    Verdicts verdicts;
    run_jobs(jobs, selection.jobs(), [&](const report::Result& result) { verdicts.announce(result); });
    if (const std::string table = report::replay_table(verdicts.results()); !table.empty())
        fmt::print("\n{}", table);
    if (!latencies.empty())
        write_file(options.latencies, [&](std::ostream& file) {
            file << "platform,request,operation,lba,blocks,arrival_ns,latency_ns\n";
            for (const LatencyRows& rows : latencies)
                rows.copy_to(file);
        });
    return verdicts.conclude(options);
}

} // namespace coffer::cli
