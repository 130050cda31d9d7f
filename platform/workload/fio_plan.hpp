#pragma once

#include "platform/workload/fio_file.hpp"
#include "platform/workload/workload.hpp"

namespace coffer::workload::fio {

/// Puts jobs on the drive, groups them into phases and works out what they read before it is written.
Workload plan(const std::vector<Section>& sections, const Options& options);

} // namespace coffer::workload::fio
