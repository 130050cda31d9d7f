#pragma once

#include "platform/instruments/instrument.hpp"

namespace coffer::kit {
class Context;
}

namespace coffer::instruments::trace {

/// --trace and --log, which show the same probes.
Kind tracer();

/// The names of a machine's probes. It is not to be simulated afterwards.
std::vector<std::string> tracks_in(kit::Context& context);

} // namespace coffer::instruments::trace
