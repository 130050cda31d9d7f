#pragma once

#include "models/kit/parameter.hpp"
#include "models/kit/statistic.hpp"

#include <vector>

namespace coffer::memory {

/// Memory with a DDR interface, be it DRAM or phase-change memory (PCM).
struct BankSpec {
    struct Defaults {
        Bytes row_size;
        Time column, activate, precharge, recovery;
    };
    /// DDR4-2666 with timings of 19-19-19.
    static constexpr Defaults ddr4_2666{8_KiB, Time{14'250}, Time{14'250}, Time{14'250}, 15ns};
    /// As docs/nvdimm.md gives them. Reading leaves the cells as they were, so only a written row takes time to close.
    static constexpr Defaults pcm{1_KiB, Time{12'500}, 55ns, 0ns, 150ns};

    BankSpec(const kit::Scope& scope, const Defaults& defaults)
        : banks(scope, "banks", 16, {1, 256}, "Banks in each module; consecutive rows lie in consecutive banks"),
          row_size(scope, "row_size", defaults.row_size, {64_B, 1_MiB}, "Size of a bank's row buffer"),
          column_time(scope, "column_time", defaults.column, times, "Time from a column command to its data (tCL)"),
          activate_time(scope, "activate_time", defaults.activate, times, "Time to open a row (tRCD)"),
          precharge_time(scope, "precharge_time", defaults.precharge, times, "Time to close a row (tRP)"),
          recovery_time(scope, "recovery_time", defaults.recovery, times,
                        "Write recovery time, before a row that was written may close (tWR)"),
          row_hits(scope, "row_hits", "count", "Accesses that found their row open"),
          row_misses(scope, "row_misses", "count", "Accesses that had to open their row"),
          busy(scope, "busy_ns", "Time for which the banks were busy with accesses, summed") {}

    static constexpr kit::Range<Time> times{0ns, 10us};

    kit::Number banks;
    kit::Param<Bytes> row_size;
    kit::Delay column_time, activate_time, precharge_time, recovery_time;
    kit::Counter row_hits, row_misses;
    kit::TimeCounter busy;
};

/// How long banks take, each with one open row, first come first served. The link in front of them accounts for the
/// data bus, and refresh is not modelled.
///
/// Loosely timed, accesses are not booked in the order of their arrival. So a bank remembers its latest activations,
/// and one that is booked late takes the first gap among them that is long enough.
class Banks {
public:
    explicit Banks(BankSpec& spec) : spec_(&spec), banks_(*spec.banks) {}

    /// When an access that arrives at `start` has its data, or has been taken.
    Time access(std::uint64_t address, std::uint64_t length, bool writing, Time start) {
        const std::uint64_t row_size = spec_->row_size->count;
        Time opened = start;
        for (std::uint64_t row = address / row_size; row * row_size < address + length; ++row)
            opened = std::max(opened, open(row, writing, start));
        return opened + *spec_->column_time;
    }

private:
    struct Activation {
        std::uint64_t row;
        Time asked, row_open{};
        bool written = false;
    };
    struct Bank {
        std::vector<Activation> activations; ///< In order of time
        Time idle_from{};
    };

    Time open(std::uint64_t row, bool writing, Time time);
    /// When the row of `next` is open, if it follows `previous`.
    Time opening_of(const Activation& next, const Activation& previous) const;

    BankSpec* spec_;
    std::vector<Bank> banks_;
};

} // namespace coffer::memory
