#pragma once

#include "platform/instruments/instrument.hpp"

namespace coffer::instruments {

/// --ssd-log: what the drives' firmware prints.
Kind ssd_log();
/// The same, into a file that is open.
std::shared_ptr<Instrument> ssd_log_into(int descriptor);

} // namespace coffer::instruments
