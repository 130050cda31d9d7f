#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace coffer::bench {

/// One cut of one run, as --cut names it: "1:17" is point 17 of the first exploration, and "1:17:3" point 3 of the
/// recovery from that.
struct CutAddress {
    std::uint64_t exploration = 0;
    std::vector<std::uint64_t> points;

    /// Throws InputError.
    static CutAddress parse(const std::string& text);
    std::string text() const;
};

} // namespace coffer::bench
