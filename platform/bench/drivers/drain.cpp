#include "platform/bench/drivers/drain.hpp"

#include "platform/support/fork.hpp"

namespace coffer::bench {

void let_drain(Bench& bench) {
    const ssd::Drive& drive = bench.machine.drives.front();
    const Time start = kit::now(),
               quiet = *drive.idle_after + 16 * (*drive.flash.erase_time + drive.flash.times.word_line_time());
    // Other firmware may never rest, so there is a limit.
    for (std::uint64_t programs = ~0ULL;
         programs != bench.machine.count(&ssd::Flash::programs) && kit::now() - start < quiet + 30s;) {
        programs = bench.machine.count(&ssd::Flash::programs);
        bench.supervisor.wait(quiet);
    }
    bench.measurement.leave_out(kit::now() - start);
}

Backlog backlog(Bench& bench) {
    const auto snapshot = [&] {
        Measurement::Counts counts = bench.measurement.counts();
        counts.push_back(static_cast<std::int64_t>(bench.measurement.programmed_bytes()));
        return counts;
    };
    support::Fork copy(support::Fork::Output::held);
    if (copy.is_child()) {
        bench.supervisor.on_fault = {};
        bench.supervisor.on_interruption = {};
        bench.power.disarm();
        try {
            bench.supervisor.await([&] { return !bench.agent.has_io_in_flight(); });
            let_drain(bench);
        } catch (const kit::Error&) { // If the run itself meets this, it will say so.
        }
        const Measurement::Counts after = snapshot();
        copy.reply({reinterpret_cast<const char*>(after.data()), std::span(after).size_bytes()});
    }
    const support::Fork::Ending ending = copy.collect();
    if (!ending.crash.empty())
        throw std::runtime_error(ending.crash);
    const Measurement::Counts before = snapshot();
    Backlog left{Measurement::Counts(before.size())};
    std::memcpy(left.counts.data(), ending.reply.data(), std::span(left.counts).size_bytes());
    std::ranges::transform(left.counts, before, left.counts.begin(), std::minus());
    left.programmed_bytes = left.counts.back();
    left.counts.pop_back();
    return left;
}

} // namespace coffer::bench
