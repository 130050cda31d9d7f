#include "platform/bench/measurement.hpp"

namespace coffer::bench {

Measurement::Measurement(machines::Machine& machine) : registry_(machine.registry) {
    kit::Gauge(machine.context, "time_ns", "ns", "Length of the measured phase", [this] { return to_ns(elapsed()); });
    if (machine.pmem)
        memory.declare({registry_, "mem"}, [this] { return elapsed(); });
    if (!machine.parts.drive)
        return;
    io.declare_for_drive({registry_, "io"}, [this] { return elapsed(); });
    kit::Gauge({registry_, "flash"}, "write_amplification", "ratio",
               "Bytes programmed, the map's and collection's too, for each that the host wrote", [this, &machine] {
                   const auto written = static_cast<double>(io.written_bytes());
                   return written > 0
                              ? static_cast<double>(machine.count(&ssd::Flash::programs) * SSD_PAGE_SIZE) / written
                              : 0;
               });
}

void Measurement::restart() {
    start_ = kit::now();
    io = memory = {};
    std::ranges::fill(unnamed, 0);
    for (const kit::StatisticInfo& statistic : registry_.statistics)
        if (statistic.count)
            *statistic.count = 0;
}

Measurement::Interlude::Interlude(Measurement& measurement)
    : measurement_(measurement), io_(measurement.io), memory_(measurement.memory), unnamed_(measurement.unnamed),
      elapsed_(measurement.elapsed()) {
    for (const kit::StatisticInfo& statistic : measurement.registry_.statistics)
        if (statistic.count)
            counts_.emplace_back(statistic.count, *statistic.count);
}

Measurement::Interlude::~Interlude() {
    measurement_.io = std::move(io_);
    measurement_.memory = std::move(memory_);
    unnamed_.resize(measurement_.unnamed.size());
    measurement_.unnamed = std::move(unnamed_);
    measurement_.start_ = kit::now() - elapsed_;
    for (const auto& [count, value] : counts_)
        *count = value;
}

} // namespace coffer::bench
