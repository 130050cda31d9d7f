#include "platform/bench/drivers/prefill.hpp"

#include "platform/bench/drivers/drain.hpp"
#include "platform/bench/drivers/write_stream.hpp"

namespace coffer::bench {
namespace {

class Prefill {
public:
    Prefill(Bench& bench, const workload::Workload& workload) : bench_(bench), workload_(workload) {
        for (const workload::Extent& extent : workload.prefill)
            blocks_ += extent.blocks;
    }

    /// Flash that holds data takes as much of the host's memory.
    void require_memory() const {
        const Bytes needed{blocks_ * NVME_BLOCK_SIZE};
        if (const std::optional<Bytes>& limit = bench_.setup.memory_limit; limit && needed > *limit)
            throw kit::InputError("the workload reads {} that must be written first, which does not fit in the memory "
                                  "limit of {}; make it touch less, as --requests does, or raise --memory-limit",
                                  kit::to_text(needed), kit::to_text(*limit));
    }

    bool is_needed() const {
        return std::ranges::any_of(workload_.prefill, [this](const workload::Extent& extent) {
            return next_hole(extent.lba, extent.end()).blocks > 0;
        });
    }

    void fill_holes() {
        WriteStream stream(bench_, 16);
        std::uint64_t passed = 0;
        for (const workload::Extent& extent : workload_.prefill) {
            for (workload::Extent hole{extent.lba, 0}; (hole = next_hole(hole.end(), extent.end())).blocks > 0;) {
                bench_.setup.report(Progress::Stage::prefilling, passed + hole.lba - extent.lba, blocks_);
                const auto [drive, nsid, lba] = workload_.space.place_of(hole.lba);
                stream.write(drive, nsid, lba, hole.blocks);
            }
            passed += extent.blocks;
        }
        stream.finish();
    }

private:
    /// The next run of blocks from `lba` on, short of `end`, that one namespace has never been given. It may be empty.
    workload::Extent next_hole(std::uint64_t lba, std::uint64_t end) const {
        constexpr std::uint64_t longest = 256;
        const IoMonitor& monitor = bench_.agent.monitor;
        while (lba < end) {
            const workload::AddressSpace::Place place = workload_.space.place_of(lba);
            const std::uint64_t room =
                std::min({end - lba, workload_.space.blocks - place.lba, longest - place.lba % longest});
            const std::uint64_t stored = monitor.generated_from(place.drive, place.nsid, place.lba);
            const auto first_from = [&](std::uint64_t index, bool is_stored) {
                while (index < room && monitor.is_stored(place.drive, place.nsid, place.lba + index) != is_stored)
                    ++index;
                return index;
            };
            if (const std::uint64_t first = first_from(stored, false); first < room)
                return {lba + first, first_from(first, true) - first};
            lba += std::max(room, std::min(stored, workload_.space.blocks - place.lba));
        }
        return {end, 0};
    }

    Bench& bench_;
    const workload::Workload& workload_;
    std::uint64_t blocks_ = 0;
};

} // namespace

void prefill(Bench& bench, const workload::Workload& workload) {
    Prefill prefill(bench, workload);
    if (!prefill.is_needed())
        return;
    prefill.require_memory();
    const PowerControl::Triggers armed = bench.power.disarm();
    bench.supervisor.await([&] { return !bench.agent.has_io_in_flight(); });
    if (bench.measurement.io.of(workload::Operation::write).bytes > 0)
        let_drain(bench);

    const Measurement::Interlude unmeasured(bench.measurement);
    prefill.fill_holes();
    bench.agent.shut_down();
    bench.power.cut();
    bench.power.on();
    bench.power.arm(armed);
}

} // namespace coffer::bench
