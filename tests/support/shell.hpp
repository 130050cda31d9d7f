#pragma once

#include <string>
#include <vector>

namespace coffer::test {

struct Finished {
    int status = 0;     ///< The exit status, or 128 plus the signal
    std::string output; ///< Standard output and standard error, as they were interleaved
};

/// Runs a program from PATH to its end, with `input` as its standard input.
Finished execute(const std::vector<std::string>& command, const std::string& input = "");

} // namespace coffer::test
