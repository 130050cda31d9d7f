#include "platform/bench/memory_player.hpp"
#include "platform/bench/player.hpp"
#include "platform/cli/commands.hpp"
#include "platform/cli/selection.hpp"
#include "platform/machines/catalog.hpp"
#include "platform/report/table.hpp"

#include <fmt/format.h>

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

    void add(bench::Bench& bench, std::uint64_t number, std::string_view operation, std::uint64_t place,
             std::uint64_t length, Time arrival, Time latency) const {
        fmt::print(file_.get(), "{},{},{},{},{},{:.3f},{:.3f}\n", bench.setup.platform, number, operation, place,
                   length, to_ns(bench.measurement.elapsed() + arrival - kit::now()), to_ns(latency));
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

/// A workload that has been opened, and how a run plays it.
struct Replay {
    std::optional<std::uint64_t> requests;
    std::function<void(bench::Bench&, const LatencyRows*, report::Result&)> play;
    std::string (*table)(const std::vector<report::Result>&);
    std::string_view columns; ///< That say where a request was
};

Replay open_blocks(const Options& options, std::uint64_t blocks) {
    if (options.clock)
        throw kit::InputError("{}: --clock is for memory traces; leave it out", options.inputs.front());
    const auto work = std::make_shared<workload::Workload>(
        workload::open(options.inputs.front(), {options.format, options.unit, blocks, options.setup.seed}));
    const auto play = [work, &options](bench::Bench& bench, const LatencyRows* rows, report::Result& result) {
        result.describe(*work);
        bench::PlayOptions playing{.warmup = options.warmup};
        if (rows != nullptr)
            playing.finished = [&bench, rows](std::uint64_t number, const auto& request, const auto& outcome) {
                rows->add(bench, number, bench::name_of(request.operation), request.lba, request.blocks,
                          kit::now() - outcome.latency, outcome.latency);
            };
        const kit::Metrics io = bench::play(bench, *work, playing);
        bench::let_drain(bench);
        if (io.at("io.verified_bytes") < io.at("io.read_bytes") && bench.findings.count() == 0)
            result.add_notes({"some blocks were neither prefilled nor verified: the state folder has them, from "
                              "`coffer boot` or a write that a cut left in doubt, and their contents are not known"});
    };
    return {work->requests, play, report::replay_table, "lba,blocks"};
}

Replay open_memory(const Options& options, std::uint64_t capacity) {
    const auto work = std::make_shared<workload::MemoryWorkload>(
        workload::open_memory_trace(options.inputs.front(), {options.format, options.unit, capacity, options.clock}));
    const auto play = [work, &options](bench::Bench& bench, const LatencyRows* rows, report::Result& result) {
        result.add_notes(work->notes);
        bench::MemoryPlayOptions playing{.warmup = options.warmup};
        if (rows != nullptr)
            playing.finished = [&bench, rows](std::uint64_t number, const workload::Access& first, std::uint64_t bytes,
                                              Time arrival, Time latency) {
                rows->add(bench, number, first.kind == workload::Access::Kind::read ? "read" : "write", first.offset,
                          bytes, arrival, latency);
            };
        bench::play(bench, *work, playing);
    };
    return {work->requests, play, report::memory_replay_table, "offset,bytes"};
}

} // namespace

int replay(const Options& options) {
    const std::string& path = options.inputs.front();
    const bool is_memory = workload::is_memory_trace(path, options.format);
    const machines::Parts needed{.drive = !is_memory, .persistent_memory = is_memory};
    const std::vector<std::string> suited = machines::catalog().names_with(needed);
    Selection selection(options);
    const std::vector<Selection::Chosen> chosen = selection.choose(suited);
    selection.finish();

    // Opened once, for the smallest device, so that every platform gets the same addresses.
    std::optional<std::uint64_t> smallest;
    for (const Selection::Chosen& platform : chosen)
        if (const std::uint64_t size = is_memory ? platform.pmem_bytes : drive_blocks(platform.setup); size > 0)
            smallest = std::min(size, smallest.value_or(size));
    if (!smallest)
        throw kit::InputError("{}: it is for {}, and {} has none; choose from {}", path,
                              is_memory ? "persistent memory" : "a drive", chosen.front().setup.platform,
                              fmt::join(suited, ", "));
    const Replay work = is_memory ? open_memory(options, *smallest) : open_blocks(options, *smallest);
    if (work.requests && options.warmup >= *work.requests)
        throw kit::InputError("{}: it has {} requests, so --warmup {} leaves none to measure; lower it", path,
                              *work.requests, options.warmup);

    std::deque<LatencyRows> latencies;
    std::vector<Job> jobs;
    for (const Selection::Chosen& platform : chosen) {
        const LatencyRows* rows = options.latencies.empty() ? nullptr : &latencies.emplace_back();
        jobs.push_back({std::filesystem::path(path).filename(), platform.setup,
                        [&, rows](bench::Bench& bench, report::Result& result) {
                            if (const auto lacking = bench.setup.parts.lacks(needed))
                                throw report::Skipped("the platform has no {}", *lacking);
                            bench.power.on();
                            work.play(bench, rows, result);
                            bench.findings.require_none(); // A trace asserts nothing, so wrong data always fails it.
                        }});
    }

    Verdicts verdicts;
    run_jobs(instrument(jobs, options.instruments), options.jobs,
             [&](const report::Result& result) { verdicts.announce(result); });
    if (const std::string table = work.table(verdicts.results()); !table.empty())
        fmt::print("\n{}", table);
    if (!latencies.empty())
        write_file(options.latencies, [&](std::ostream& file) {
            file << "platform,request,operation," << work.columns << ",arrival_ns,latency_ns\n";
            for (const LatencyRows& rows : latencies)
                rows.copy_to(file);
        });
    return verdicts.conclude(options);
}

} // namespace coffer::cli
