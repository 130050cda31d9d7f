#include "models/kit/checksum.hpp"

#include <isa-l/crc.h>

namespace coffer::kit {

std::uint32_t checksum(ByteView bytes) {
    return ~crc32_iscsi(const_cast<std::uint8_t*>(bytes.data()), static_cast<int>(bytes.size()), ~0U); // It only reads.
}

} // namespace coffer::kit
