#include "models/nvdimm/media.hpp"

namespace coffer::nvdimm {

MediaSpec::MediaSpec(const kit::Scope& scope, const Profile& profile)
    : read_time(scope, "media.read_time", profile.read_time, {1ns, 100us}, "Of a 256-byte block"),
      write_time(scope, "media.write_time", profile.write_time, {1ns, 100us}, "Of a 256-byte block") {}

Media::Media(MediaSpec& spec, Traffic traffic) : spec_(&spec), traffic_(std::move(traffic)) {}

Time Media::read(std::uint64_t address, Time start) {
    traffic_(address, false);
    return start + *spec_->read_time;
}

Time Media::write(std::uint64_t address, Time start) {
    traffic_(address, true);
    return start;
}

Time Media::flush(Time start) {
    return start + *spec_->write_time;
}

} // namespace coffer::nvdimm
