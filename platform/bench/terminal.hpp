#pragma once

#include "platform/bench/bench.hpp"

namespace coffer::bench {

/// Powers the machine on with its UART joined to standard input and output, and returns the finisher's status.
int boot_at_terminal(Bench& bench);

} // namespace coffer::bench
