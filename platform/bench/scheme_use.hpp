#pragma once

#include "platform/bench/bench.hpp"

namespace coffer::bench {

/// What to tell the user of a run that has passed its platform's scheme by. Empty if it has not.
std::vector<std::string> notes_on_scheme_use(const Bench& bench);

} // namespace coffer::bench
