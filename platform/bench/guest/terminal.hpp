#pragma once

#include "platform/bench/bench.hpp"

namespace coffer::bench {

/// Boots the host with its UART joined to standard input and output, and returns the finisher's status.
int boot_at_terminal(Bench& bench, const BootRequest& request);

/// Runs a command in the Debian guest, joined to the three standard streams, and returns its status.
int run_at_terminal(Bench& bench, const std::vector<std::string>& words, guest_terminal terminal);

} // namespace coffer::bench
