#pragma once

#include "platform/workload/fio_file.hpp"
#include "platform/workload/workload.hpp"

namespace coffer::workload::fio {

/// Rehearsing this many requests takes a few seconds, and simulating them takes hours.
inline constexpr double usual_rehearsal = 10e6;

/// Puts jobs on the drive and groups them into phases. It works out what they read before it is written, by rehearsing
/// up to `rehearsal_budget` requests.
Workload plan(const std::vector<Section>& sections, const Options& options, double rehearsal_budget = usual_rehearsal);

} // namespace coffer::workload::fio
