#pragma once

#include "models/kit/medium.hpp"
#include "models/kit/target_port.hpp"

#include <optional>

namespace coffer::memory {

/// A module of DRAM: banks, each with one open row. The usual timings are those of DDR4-2666 at 19-19-19.
/// The link in front of it accounts for the data bus, and refresh is not modelled.
class Dram : public kit::Device {
public:
    Dram(const sc_core::sc_module_name& name, kit::Context& context, Bytes size);

    kit::Number banks{*this, "banks", 16, {1, 256}, "Consecutive rows lie in consecutive banks"};
    kit::Param<Bytes> row_size{*this, "row_size", 8_KiB, {64_B, 1_MiB}, "Of a bank's row buffer"};
    kit::Param<Time> column_time{*this, "column_time", Time{14'250}, times, "From a command to its data (tCL)"};
    kit::Param<Time> activate_time{*this, "activate_time", Time{14'250}, times, "To open a row (tRCD)"};
    kit::Param<Time> precharge_time{*this, "precharge_time", Time{14'250}, times, "To close a row (tRP)"};
    kit::Param<Time> recovery_time{*this, "recovery_time", 15ns, times, "Before a row that was written closes (tWR)"};
    kit::Counter row_hits{*this, "row_hits", "count", "Accesses to an open row"};
    kit::Counter row_misses{*this, "row_misses", "count", "Accesses that opened a row"};

    kit::TargetPort port{
        *this,
        "port",
        32,
        {.serve = std::bind_front(&Dram::serve, this), .debug = std::bind_front(&Dram::transfer, this)}};
    kit::Medium cells;

private:
    static constexpr kit::Range<Time> times{0ns, 10us};

    struct Bank {
        std::optional<std::uint64_t> row;
        bool written = false;
        Time row_open{};
    };

    kit::Task serve(kit::Payload& payload, kit::Cursor& at);
    bool transfer(kit::Payload& payload);
    /// Returns when the row is open.
    Time open(std::uint64_t row, bool writing, Time time);

    kit::Powered<std::vector<Bank>> banks_{power(), std::vector<Bank>(*banks)};
};

} // namespace coffer::memory
