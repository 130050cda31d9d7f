#include "platform/bench/player.hpp"

namespace coffer::bench {
namespace {

using workload::Operation;

/// The requests in flight that someone waits for. It is shared with them, since a Failure may end the wait early.
struct Flight {
    unsigned requests = 0;
    std::optional<workload::Extent> trim;
    std::optional<std::pair<Disk::Request, Disk::Outcome>> failure;

    void land(const Disk::Request& request, const Disk::Outcome& outcome) {
        --requests;
        if (request.operation == Operation::trim && trim && trim->lba == request.lba)
            trim.reset();
        if (outcome.status != NVME_SUCCESS && !failure)
            failure = {request, outcome};
    }

    void throw_if_failed() const {
        if (failure)
            failure->second.require_success(failure->first);
    }
};

/// The next run of blocks from `lba` on, short of `end`, that the drive has never been given. It may be empty.
workload::Extent next_hole(const Scoreboard& scoreboard, std::uint64_t lba, std::uint64_t end) {
    constexpr std::uint64_t longest = 256;
    while (lba < end && scoreboard.is_stored(lba))
        ++lba;
    workload::Extent hole{lba, 0};
    end = std::min(end, (lba / longest + 1) * longest);
    while (hole.end() < end && !scoreboard.is_stored(hole.end()))
        ++hole.blocks;
    return hole;
}

void fill_holes(Bench& bench, const std::vector<workload::Extent>& extents) {
    constexpr unsigned depth = 16;
    const auto flight = std::make_shared<Flight>();
    std::uint64_t total = 0, passed = 0;
    for (const workload::Extent& extent : extents)
        total += extent.blocks;
    for (const workload::Extent& extent : extents) {
        workload::Extent hole{extent.lba, 0};
        while ((hole = next_hole(bench.agent.monitor.scoreboard, hole.end(), extent.end())).blocks > 0) {
            bench.setup.report(Progress::Stage::prefilling, passed + hole.lba - extent.lba, total);
            bench.supervisor.await([&] { return flight->requests < depth; });
            flight->throw_if_failed();
            ++flight->requests;
            bench.disk.start({Operation::write, hole.lba, hole.blocks}, std::bind_front(&Flight::land, flight));
        }
        passed += extent.blocks;
    }
    bench.supervisor.await([&] { return flight->requests == 0; });
    flight->throw_if_failed();
}

/// Flash that holds data takes as much of the host's memory.
void require_memory_for(const Bench& bench, const std::vector<workload::Extent>& extents) {
    Bytes needed{};
    for (const workload::Extent& extent : extents)
        needed.count += extent.blocks * NVME_BLOCK_SIZE;
    if (const std::optional<Bytes>& limit = bench.setup.memory_limit; limit && needed > *limit)
        throw kit::InputError("the workload reads {} that must be written first, which does not fit in the memory "
                              "limit of {}; make it touch less, or raise --memory-limit",
                              kit::to_text(needed), kit::to_text(*limit));
}

/// Ends with the buffer drained and the machine restarted, so that measurement starts cold. What came before is
/// finished and counted first, and a cut that was armed waits for the workload itself.
void prefill(Bench& bench, const std::vector<workload::Extent>& extents) {
    require_memory_for(bench, extents);
    if (std::ranges::none_of(extents, [&](const workload::Extent& extent) {
            return next_hole(bench.agent.monitor.scoreboard, extent.lba, extent.end()).blocks > 0;
        }))
        return;
    const PowerControl::Triggers armed = bench.power.disarm();
    bench.supervisor.await([&] { return !bench.agent.has_io_in_flight(); });
    if (bench.measurement.io.written_bytes() > 0)
        let_drain(bench);

    const Measurement::Interlude unmeasured(bench.measurement);
    fill_holes(bench, extents);
    bench.disk.perform({Operation::flush});
    bench.agent.shut_down();
    bench.power.cut();
    bench.power.on();
    bench.power.arm(armed);
}

class Player {
public:
    Player(Bench& bench, const workload::Workload& workload, const PlayOptions& options)
        : bench_(bench), options_(options), total_(workload.requests.value_or(0)) {}

    void play_phase(const std::vector<std::unique_ptr<workload::Stream>>& streams) {
        std::vector<Track> tracks;
        tracks.reserve(streams.size());
        for (const auto& stream : streams)
            tracks.push_back({*stream, kit::now() + stream->start_delay,
                              static_cast<unsigned>(tracks.size() % bench_.machine.host.harts.size())});
        for (;;) {
            const std::uint64_t landed = results_->landed;
            bool active = false, issued = false;
            std::optional<Time> wake;
            for (Track& track : tracks) {
                track.flight->throw_if_failed();
                const std::optional<Time> ready = ready_at(track);
                if (ready && *ready <= kit::now()) {
                    issue(track);
                    issued = true;
                } else if (ready) {
                    wake = std::min(wake.value_or(*ready), *ready);
                }
                active |= !track.exhausted || track.flight->requests > 0;
            }
            if (!active)
                return;
            if (!issued)
                bench_.supervisor.await([&] { return results_->landed != landed; }, wake);
        }
    }

    kit::Metrics summary() const {
        if (!measured_since_)
            throw kit::InputError("the warm-up or ramp takes all {} requests, so none is measured; shorten it",
                                  issued_);
        kit::Registry registry;
        results_->tally.declare_for_drive({registry, "io"}, [this] { return kit::now() - *measured_since_; });
        return registry.metrics();
    }

private:
    struct Track {
        workload::Stream& stream;
        Time start;
        unsigned hart;
        std::optional<workload::Request> next = {};
        bool exhausted = false;
        std::shared_ptr<Flight> flight = std::make_shared<Flight>();
    };
    struct Results {
        decltype(PlayOptions::finished) finished;
        std::uint64_t landed = 0;
        IoTally tally;
    };

    /// When the track can go on, or nothing if that depends on a completion.
    static std::optional<Time> ready_at(Track& track) {
        const Flight& flight = *track.flight;
        if (track.exhausted || flight.requests >= track.stream.depth)
            return std::nullopt;
        if (kit::now() < track.start)
            return track.start;
        if (!track.next && !(track.next = track.stream.next(kit::now() - track.start))) {
            track.exhausted = true;
            return std::nullopt;
        }
        // A program waits for its writes before it syncs, and for a trim before it uses the blocks again.
        const workload::Request& next = *track.next;
        const bool meets_trim =
            flight.trim && next.lba < flight.trim->end() && flight.trim->lba < next.lba + next.blocks;
        if (!track.stream.open_loop && (meets_trim || (next.operation == Operation::flush && flight.requests > 0)))
            return std::nullopt;
        return track.start + next.due.value_or(Time{});
    }

    void issue(Track& track) {
        const workload::Request next = *std::exchange(track.next, std::nullopt);
        const bool measured = issued_ >= options_.warmup && kit::now() - track.start >= track.stream.ramp;
        if (measured && !measured_since_) {
            measured_since_ = kit::now();
            if (issued_ > 0)
                bench_.measurement.restart();
        }
        ++track.flight->requests;
        if (next.operation == Operation::trim)
            track.flight->trim = {next.lba, next.blocks};
        auto landed = [flight = track.flight, results = results_, number = ++issued_](const Disk::Request& request,
                                                                                      const Disk::Outcome& outcome) {
            flight->land(request, outcome);
            ++results->landed;
            if (!request.measured || outcome.status != NVME_SUCCESS)
                return;
            results->tally.record(request.operation, request.blocks * NVME_BLOCK_SIZE, outcome.verified_bytes,
                                  outcome.latency);
            if (results->finished)
                results->finished(number, request, outcome);
        };
        bench_.setup.report(Progress::Stage::replaying, issued_, total_);
        bench_.disk.start({.operation = next.operation,
                           .lba = next.lba,
                           .blocks = next.blocks,
                           .fua = next.fua,
                           .hart = track.hart,
                           .arrival = track.stream.open_loop ? track.start + next.due.value_or(Time{}) : kit::now(),
                           .measured = measured},
                          std::move(landed));
    }

    Bench& bench_;
    const PlayOptions& options_;
    std::uint64_t total_;
    std::uint64_t issued_ = 0;
    std::optional<Time> measured_since_;
    std::shared_ptr<Results> results_ = std::make_shared<Results>(Results{options_.finished});
};

} // namespace

void let_drain(Bench& bench) {
    const ssd::Drive& drive = bench.machine.drives.front();
    const Time start = kit::now(),
               quiet = *drive.idle_after + 16 * (*drive.flash.erase_time + *drive.flash.program_time);
    // Other firmware may never rest, so there is a limit.
    for (std::uint64_t programs = ~0ULL;
         programs != bench.machine.count(&ssd::Flash::programs) && kit::now() - start < quiet + 30s;) {
        programs = bench.machine.count(&ssd::Flash::programs);
        bench.supervisor.wait(quiet);
    }
    bench.measurement.leave_out(kit::now() - start);
}

kit::Metrics play(Bench& bench, workload::Workload& workload, const PlayOptions& options) {
    prefill(bench, workload.prefill);
    Player player(bench, workload, options);
    for (const auto& phase : workload.phases)
        player.play_phase(phase);
    bench.setup.report(Progress::Stage::running);
    return player.summary();
}

} // namespace coffer::bench
