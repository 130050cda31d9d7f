#include "platform/workload/fio_plan.hpp"

#include "models/kit/error.hpp"
#include "platform/workload/fio_stream.hpp"
#include "platform/workload/footprint.hpp"

#include <cmath>
#include <limits>

namespace coffer::workload::fio {
namespace {

using kit::InputError;
using FirstUse = Footprint::FirstUse;
using Phase = std::vector<Clone>;

constexpr Bytes slow_prefill = 1_GiB;

Clone clone_of(const Job& job, unsigned index, std::uint64_t drive_blocks, std::uint64_t seed) {
    const std::uint64_t file_bytes = job.file_bytes != 0 ? job.file_bytes : drive_blocks * block_bytes;
    const std::uint64_t shortest = job.smallest_size();
    std::uint64_t lba =
        job.offset.of(file_bytes) / block_bytes + index * (job.offset_increment.of(file_bytes) / block_bytes);
    if (job.offset.percent || job.offset_increment.percent)
        lba = (lba + shortest - 1) / shortest * shortest;

    // Where filesize is given, fio ranges over the whole file, and size only says how much to move.
    const std::uint64_t rest = file_bytes / block_bytes - std::min(lba, file_bytes / block_bytes);
    std::uint64_t size = job.size.value != 0 ? job.size.of(file_bytes) / block_bytes : rest;
    if (job.file_bytes != 0 || job.size.percent)
        size = std::min(size, rest);
    const Extent region{lba, job.file_bytes != 0 ? rest : size};

    if (const std::uint64_t end = lba + std::max(region.blocks, shortest); end > drive_blocks)
        throw InputError("{}: the job's offset and size reach {}, but the drive holds {}; reduce them, "
                         "or choose a larger drive with --set ssd.capacity=SIZE",
                         job.place, shown_blocks(end), shown_blocks(drive_blocks));
    for (const Direction& direction : job.active())
        if (direction.smallest > size)
            throw InputError("{}: the job's size of {} is less than its bs of {}, so it has no request; enlarge it",
                             job.place, shown_blocks(size), shown_blocks(direction.smallest));

    const std::uint64_t io_bytes = job.io_size.of(size * block_bytes);
    return {job, region, io_bytes != 0 ? (io_bytes + block_bytes - 1) / block_bytes : size - size % shortest, seed};
}

/// An estimate from above, not counting flushes. Infinite if only the drive's speed limits it.
double most_requests(const Clone& clone) {
    const Job& job = clone.job;
    double requests = std::numeric_limits<double>::infinity();
    if (!job.time_based) {
        requests = static_cast<double>(clone.loop_blocks) / static_cast<double>(job.smallest_size());
        if (job.number_ios != 0)
            requests = std::min(requests, static_cast<double>(job.number_ios));
        requests = std::ceil(requests) * static_cast<double>(job.loops);
    }
    if (!job.rated())
        return requests;

    double per_second = 0;
    for (const Direction& direction : job.active())
        per_second += direction.blocks_per_second() / static_cast<double>(direction.smallest);
    const auto within = [&](Time time) { return per_second * std::chrono::duration<double>(time).count(); };
    if (job.runtime != Time{})
        return std::min(requests, within(job.ramp + job.runtime));
    if (requests > within(max_duration - job.start_delay))
        throw InputError("{}: at its rate the job lasts over {} days; raise the rate, or give a runtime", job.place,
                         max_duration / 24h);
    return requests;
}

std::vector<Phase> phases_of(const std::vector<Job>& jobs, const Options& options) {
    std::vector<Phase> phases;
    kit::Random seeds(options.seed);
    unsigned clones = 0;
    for (const Job& job : jobs) {
        if (phases.empty() || job.stonewall)
            phases.emplace_back();
        clones += job.clones;
        if (clones > max_jobs)
            throw InputError("{}: numjobs brings the jobs to {}, over the limit of {}; use fewer", job.place, clones,
                             max_jobs);
        for (unsigned index = 0; index < job.clones; ++index) {
            const std::uint64_t seed = kit::Random(seeds.next() + job.seed).next();
            phases.back().push_back(clone_of(job, index, options.drive_blocks, seed));
        }
    }
    return phases;
}

/// Runs the clones ahead of the simulation, to learn what they touch.
class Rehearsal {
public:
    Rehearsal(Workload& workload, double budget) : workload_(workload), budget_(budget) { workload.requests = 0; }

    void run(const Phase& phase) {
        // Clones race, so no clone's read can count on another's write; nor can anything count on a write that a
        // runtime may cut off.
        std::vector<Extent> written;
        for (const Clone& clone : phase) {
            const double requests = most_requests(clone);
            const bool affordable = requests <= budget_;
            budget_ -= affordable ? requests : 0;
            Footprint own = affordable ? play(clone) : assume_whole_region(clone);
            const bool certain = affordable && clone.job.runtime == Time{};
            if (!certain)
                workload_.requests.reset();
            for (const Extent& extent : own.read_first())
                first_uses_.add(extent, FirstUse::read);
            for (const Extent& extent : own.touched()) {
                reach_.add(extent, FirstUse::write);
                if (certain)
                    written.push_back(extent);
            }
        }
        for (const Extent& extent : written)
            first_uses_.add(extent, FirstUse::write);
    }

    void finish() {
        workload_.prefill = first_uses_.read_first();
        workload_.footprint_blocks = reach_.blocks();
    }

private:
    Footprint play(const Clone& clone) {
        Footprint footprint;
        JobStream stream(clone);
        while (const auto request = stream.next(Time{})) {
            footprint.add(*request);
            if (workload_.requests)
                ++*workload_.requests;
        }
        return footprint;
    }

    Footprint assume_whole_region(const Clone& clone) {
        const bool reads = clone.job.issues(Operation::read);
        Footprint footprint;
        footprint.add(clone.region, reads ? FirstUse::read : FirstUse::write);
        if (reads && clone.region.blocks * block_bytes > slow_prefill.count)
            workload_.notes.push_back(
                fmt::format("{}: the job may read any of {}, so all of that is prefilled; a smaller size starts sooner",
                            clone.job.place, shown_blocks(clone.region.blocks)));
        return footprint;
    }

    Workload& workload_;
    Footprint first_uses_;
    Footprint reach_;
    double budget_;
};

/// Where a run will not be what a reader of the job might expect.
void add_notes(const Section& section, const Job& job, std::vector<std::string>& notes) {
    const auto note = [&](std::string_view text) { notes.push_back(fmt::format("{}: {}", job.place, text)); };
    if (job.iodepth > 1 && job.synchronous())
        note(fmt::format("ioengine={} is synchronous, so as in fio the depth is 1, not {}", job.engine, job.iodepth));
    if (job.iodepth > 1 && job.engine.empty() && !section.scripted)
        note(fmt::format("iodepth={} is honoured; fio would need an ioengine such as libaio for it", job.iodepth));
    if (job.asks_for_page_cache)
        note("there is no page cache, so every request reaches the drive, as with direct=1");
    if (job.mode == Mode::mixed && job.rated())
        note("as in fio, reads and writes each run at their own rate, which overrides the mix");
    if (job.time_based && job.number_ios != 0)
        note("as in fio, time_based overrides number_ios");
}

/// Unless they all name one file, fio keeps clones apart.
bool shares_what_fio_would_not(const std::vector<Phase>& phases) {
    Footprint regions;
    std::uint64_t sum = 0;
    const std::string& first = phases.front().front().job.file;
    bool several_files = first.empty();
    for (const Phase& phase : phases) {
        for (const Clone& clone : phase) {
            regions.add(clone.region, FirstUse::write);
            sum += clone.region.blocks;
            several_files = several_files || clone.job.file != first;
        }
    }
    return several_files && regions.blocks() < sum;
}

} // namespace

Workload plan(const std::vector<Section>& sections, const Options& options, double rehearsal_budget) {
    Workload workload{.format = "fio"};
    std::vector<Job> jobs;
    for (const Section& section : sections)
        add_notes(section, jobs.emplace_back(job_of(section)), workload.notes);
    const std::vector<Phase> phases = phases_of(jobs, options);
    if (!sections.front().scripted && shares_what_fio_would_not(phases))
        workload.notes.emplace_back("the jobs overlap on the drive, where fio would give each a file; "
                                    "offset or offset_increment keeps them apart");

    Rehearsal rehearsal(workload, rehearsal_budget);
    for (const Phase& phase : phases) {
        rehearsal.run(phase);
        auto& streams = workload.phases.emplace_back();
        for (const Clone& clone : phase)
            streams.push_back(std::make_unique<JobStream>(clone));
    }
    rehearsal.finish();
    // Clones repeat their job's note.
    workload.notes.erase(std::unique(workload.notes.begin(), workload.notes.end()), workload.notes.end());
    return workload;
}

} // namespace coffer::workload::fio
