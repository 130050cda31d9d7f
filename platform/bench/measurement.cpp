#include "platform/bench/measurement.hpp"

namespace coffer::bench {

Measurement::Measurement(machines::Machine& machine) : machine_(machine), registry_(machine.registry) {
    kit::Gauge(machine.context, "time_ns", "ns", "Simulated time that the measured phase took",
               [this] { return to_ns(elapsed()); });
    if (machine.pmem)
        memory.declare({registry_, "mem"}, [this] { return elapsed(); });
    if (!machine.parts.drive)
        return;
    io.declare_for_drive({registry_, "io"}, [this] { return elapsed(); });
    kit::Gauge({registry_, "flash"}, "write_amplification", "ratio",
               "Bytes programmed, with the address map and garbage collection, for each byte that the host wrote",
               [this] {
                   const std::uint64_t written = io.of(workload::Operation::write).bytes + ramp_writes;
                   return written > 0 ? static_cast<double>(programmed_bytes()) / static_cast<double>(written) : 0;
               });
}

void Measurement::record(const nvme_command& command, std::uint64_t bytes, std::uint64_t verified_bytes, Time latency) {
    using enum workload::Operation;
    if (command.opcode == NVME_READ || command.opcode == NVME_WRITE)
        io.record(command.opcode == NVME_READ ? read : write, bytes, verified_bytes, latency);
    else if (command.opcode == NVME_FLUSH || command.opcode == NVME_DATASET_MANAGEMENT)
        io.record(command.opcode == NVME_FLUSH ? flush : trim, bytes, 0, latency);
}

void Measurement::restart() {
    start_ = kit::now();
    io = memory = {};
    timeline = {};
    ramp_writes = 0;
    std::ranges::fill(unnamed, 0);
    set_counts(Counts(counts().size()));
}

std::uint64_t Measurement::programmed_bytes() const {
    return machine_.count(&ssd::Flash::programs) * SSD_PAGE_SIZE;
}

Measurement::Counts Measurement::counts() const {
    Counts counts;
    for (const kit::StatisticInfo& statistic : registry_.statistics)
        if (statistic.count)
            counts.push_back(static_cast<std::int64_t>(*statistic.count));
    return counts;
}

void Measurement::adjust(const Counts& changes) {
    Counts adjusted = counts();
    for (std::size_t index = 0; index < changes.size(); ++index)
        adjusted[index] = std::max<std::int64_t>(adjusted[index] + changes[index], 0);
    set_counts(adjusted);
}

void Measurement::set_counts(const Counts& counts) {
    auto next = counts.begin();
    for (const kit::StatisticInfo& statistic : registry_.statistics)
        if (statistic.count && next != counts.end())
            *statistic.count = *next++;
}

Measurement::Interlude::Interlude(Measurement& measurement)
    : measurement_(measurement), io_(measurement.io), memory_(measurement.memory), unnamed_(measurement.unnamed),
      elapsed_(measurement.elapsed()), counts_(measurement.counts()) {}

Measurement::Interlude::~Interlude() {
    measurement_.io = std::move(io_);
    measurement_.memory = std::move(memory_);
    unnamed_.resize(measurement_.unnamed.size());
    measurement_.unnamed = std::move(unnamed_);
    measurement_.start_ = kit::now() - elapsed_;
    measurement_.set_counts(counts_);
}

} // namespace coffer::bench
