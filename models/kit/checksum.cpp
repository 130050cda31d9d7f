#include "models/kit/checksum.hpp"

#include <cryptopp/crc.h>

namespace coffer::kit {

std::uint32_t checksum(ByteView bytes) {
    std::uint32_t sum = 0;
    CryptoPP::CRC32C().CalculateDigest(bytes_of(sum).data(), bytes.data(), bytes.size());
    return sum;
}

} // namespace coffer::kit
