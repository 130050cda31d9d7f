#pragma once

#include "models/kit/calendar.hpp"
#include "models/kit/parameter.hpp"
#include "models/kit/statistic.hpp"
#include "models/nvdimm/profile.hpp"

namespace coffer::nvdimm {

/// What the media of all the modules have in common.
struct MediaSpec {
    static constexpr std::uint64_t block_size = 256;

    MediaSpec(const kit::Scope& scope, const Profile& profile);

    kit::Param<Time> read_time, write_time;
};

/// How long one module's buffers and media take. It holds no data, and a copy of a new one is one after a power cut.
class Media {
public:
    /// Told the address of each block that is read from the media or written to it.
    using Traffic = std::function<void(std::uint64_t address, bool written)>;

    Media(MediaSpec& spec, Traffic traffic);

    /// When the 64-byte line at `address`, asked for at `start`, is at hand.
    Time read(std::uint64_t address, Time start);
    /// When the line, offered at `start`, has been taken into the buffers.
    Time write(std::uint64_t address, Time start);
    /// Writes out all that the buffers hold, and says when that is done.
    Time flush(Time start);

private:
    MediaSpec* spec_;
    Traffic traffic_;
};

} // namespace coffer::nvdimm
