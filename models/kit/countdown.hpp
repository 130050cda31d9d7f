#pragma once

#include <cstdint>

namespace coffer::kit {

/// When an injected fault strikes: it lets `skip` operations pass, and hits the next `count`.
struct Countdown {
    std::uint32_t skip = 0, count = 0;

    /// Asked once for each operation.
    bool strikes() {
        if (count == 0)
            return false;
        if (skip > 0) {
            --skip;
            return false;
        }
        --count;
        return true;
    }
};

} // namespace coffer::kit
