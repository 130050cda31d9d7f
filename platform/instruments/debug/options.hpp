#pragma once

#include "platform/instruments/instrument.hpp"

namespace coffer::debug {

instruments::Kind gdb_option();
instruments::Kind profile_option();
instruments::Kind coverage_option();

} // namespace coffer::debug
