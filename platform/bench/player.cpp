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

/// Writes in address order, and ends with the buffer drained and the machine restarted, so that measurement starts
/// cold.
void prefill(Bench& bench, const std::vector<workload::Extent>& extents) {
    constexpr std::uint64_t longest = 256, depth = 16;
    const Scoreboard& scoreboard = bench.agent.monitor.scoreboard;
    const Measurement::Interlude unmeasured(bench.measurement);
    const auto flight = std::make_shared<Flight>();
    std::uint64_t total = 0, passed = 0, written = 0;
    for (const workload::Extent& extent : extents)
        total += extent.blocks;

    for (const workload::Extent& extent : extents) {
        for (std::uint64_t lba = extent.lba, end = lba; lba < extent.end(); lba = end = std::max(end, lba + 1)) {
            while (end < extent.end() && (end == lba || end % longest != 0) && !scoreboard.is_stored(end))
                ++end;
            if (end == lba)
                continue;
            bench.setup.report(Progress::Stage::prefilling, passed + lba - extent.lba, total);
            bench.supervisor.await([&] { return flight->requests < depth; });
            flight->throw_if_failed();
            ++flight->requests;
            ++written;
            bench.disk.start({Operation::write, lba, end - lba}, std::bind_front(&Flight::land, flight));
        }
        passed += extent.blocks;
    }
    bench.supervisor.await([&] { return flight->requests == 0; });
    flight->throw_if_failed();
    if (written == 0)
        return;
    bench.disk.perform({Operation::flush});
    bench.agent.shut_down();
    bench.power.cut();
    bench.power.on();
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
        results_->tally.declare({registry, "io"}, [this] { return kit::now() - *measured_since_; });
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
            if (options_.owns_measurement)
                bench_.measurement.restart();
        }
        ++track.flight->requests;
        if (next.operation == Operation::trim)
            track.flight->trim = {next.lba, next.blocks};
        const auto landed = [flight = track.flight, results = results_, finished = options_.finished,
                             number = ++issued_](const Disk::Request& request, const Disk::Outcome& outcome) {
            flight->land(request, outcome);
            ++results->landed;
            if (!request.measured || outcome.status != NVME_SUCCESS)
                return;
            results->tally.record(request.operation, request.blocks * NVME_BLOCK_SIZE, outcome.verified_bytes,
                                  outcome.latency);
            if (finished)
                finished(number, request, outcome);
        };
        bench_.setup.report(Progress::Stage::replaying, issued_, total_);
        bench_.disk.start({.operation = next.operation,
                           .lba = next.lba,
                           .blocks = next.blocks,
                           .fua = next.fua,
                           .hart = track.hart,
                           .arrival = track.stream.open_loop ? track.start + next.due.value_or(Time{}) : kit::now(),
                           .measured = measured},
                          landed);
    }

    Bench& bench_;
    const PlayOptions& options_;
    std::uint64_t total_;
    std::uint64_t issued_ = 0;
    std::optional<Time> measured_since_;
    std::shared_ptr<Results> results_ = std::make_shared<Results>();
};

} // namespace

kit::Metrics play(Bench& bench, workload::Workload& workload, const PlayOptions& options) {
    prefill(bench, workload.prefill);
    Player player(bench, workload, options);
    for (const auto& phase : workload.phases)
        player.play_phase(phase);
    bench.setup.report(Progress::Stage::running);
    return player.summary();
}

} // namespace coffer::bench
