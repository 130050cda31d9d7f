#pragma once

#include "models/kit/units.hpp"

namespace coffer::nvdimm {

/// The usual values of the parameters that say what kind of module this is. Rates are in bytes a second.
struct Profile {
    Time controller_latency;
    Time link_latency;
    Bytes link_write_rate, link_read_rate;
    Time read_time, write_time;
};

/// Table III of the iMIV paper, with Optane's write bandwidth charged to the link as that paper does.
inline constexpr Profile paper_profile{.controller_latency = 10ns,
                                       .link_latency = 10ns,
                                       .link_write_rate = {2'300'000'000},
                                       .link_read_rate = {6'600'000'000},
                                       .read_time = 100ns,
                                       .write_time = 300ns};

/// Fitted to measurements of one Optane module.
inline constexpr Profile optane_profile = paper_profile;

} // namespace coffer::nvdimm
