#pragma once

#include "platform/workload/line_format.hpp"
#include "platform/workload/workload.hpp"

namespace coffer::workload {

/// What one line of a trace asks for, in the traced device's own addresses.
struct Record {
    Timestamp time = 0;
    std::string_view device;
    Operation operation = Operation::flush;
    std::uint64_t offset = 0; ///< In bytes
    std::uint64_t bytes = 0;
    bool fua = false;
    bool flush_first = false;
};

/// What a format knows beyond the line in hand.
struct ParseState {
    std::uint64_t unit_bytes = block_bytes; ///< Of offsets and sizes, where the file does not say
    std::string device;                     ///< Holds a name made of several fields
    unsigned iolog_version = 0;
    Timestamp iolog_clock = 0;
    bool timed = true; ///< Whether the times are arrivals, rather than pauses between synchronous requests
};

struct TraceFormat : LineFormat {
    /// None for a valid line that is no request. Throws kit::InputError without a place.
    std::optional<Record> (*parse)(const Fields& fields, ParseState& state);
};

const std::vector<TraceFormat>& trace_formats();

/// Whether a line has the shape of DiskSim's and MQSim's.
bool is_five_columns(std::string_view line);

} // namespace coffer::workload
