#pragma once

#include "platform/bench/bench.hpp"

namespace coffer::bench {

/// Throws InputError if there is none of that name.
Precondition precondition_named(std::string_view name);

/// Replaces all that the drives hold by generated data, and leaves them as long use by uniform random writes of 4 KiB
/// would, with the power off. None of it is measured.
void precondition(Bench& bench, Precondition how);

} // namespace coffer::bench
