#pragma once

#include "platform/instruments/instrument.hpp"

namespace coffer::instruments {

/// --ssd-log: what the drives' firmware prints.
Kind ssd_log();

} // namespace coffer::instruments
