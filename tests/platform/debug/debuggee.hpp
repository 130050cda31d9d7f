#pragma once

#include "tests/platform/cli/program.hpp"

namespace coffer::test {

/// Builds small programs in C, as a user would: with none of Coffer's headers, and with absolute paths.
class Debuggee : public Program {
public:
    /// The first line of `source` is line 1 of guest.c. Every hart enters `main`, and the first to return ends the run.
    std::string compile(const std::string& source, const Words& flags = {"-g", "-O0"}) const;
    Finished boot(const std::string& firmware, Words options = {}) const;

    /// Requires that the text has these parts, in this order.
    static void require_in_order(const std::string& text, const Words& parts);
};

} // namespace coffer::test
