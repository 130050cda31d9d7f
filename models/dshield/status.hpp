#pragma once

#include "firmware/abi/nvme.h"

#include <cstdint>

namespace coffer::dshield {

/// How a command, or a step of one, has gone. The first failure stands.
struct Status {
    std::uint16_t bits = NVME_SUCCESS; ///< With the flags

    bool ok() const { return bits == NVME_SUCCESS; }
    bool is(nvme_status code) const { return (bits & NVME_STATUS_MASK) == code; }
    void note(Status other) { bits = ok() ? other.bits : bits; }
    void fail(nvme_status code) { note({static_cast<std::uint16_t>(code | NVME_STATUS_DO_NOT_RETRY)}); }
    /// Returns whether all is still well.
    bool require(bool condition, nvme_status otherwise) {
        if (!condition)
            fail(otherwise);
        return ok();
    }
};

} // namespace coffer::dshield
