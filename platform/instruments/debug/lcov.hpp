#pragma once

#include "platform/instruments/debug/executed_code.hpp"

namespace coffer::debug {

struct Tracefile {
    std::string text;
    std::set<std::string> notes; ///< What had to be left out, and why
};

/// Line coverage of every program that ran. A line has a count of 1 if any of its statements began, in any of them.
Tracefile to_lcov(const ExecutedCode& executed);

} // namespace coffer::debug
