#pragma once

#include "platform/workload/trace_reader.hpp"

namespace coffer::workload {

/// Checks a whole trace and lays it out on the drive. The workload's one stream replays it.
Workload open_trace(const TraceSource& source, std::uint64_t drive_blocks);

} // namespace coffer::workload
