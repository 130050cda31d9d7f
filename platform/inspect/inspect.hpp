#pragma once

#include "platform/inspect/query.hpp"

#include <string>

namespace coffer::bench {
class Bench;
}

namespace coffer::inspect {

/// Describes a machine that has opened a saved state, and has not been switched on. It may be left in any state, so it
/// must not be saved. `host_blocks` is the size that the host sees of a new drive's namespaces, or zero if that is not
/// known. Throws InputError for a number that is out of range.
std::string answer(const Query& query, bench::Bench& bench, std::uint64_t host_blocks);

} // namespace coffer::inspect
