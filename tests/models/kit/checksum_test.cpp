#include "models/kit/checksum.hpp"
#include "tests/support/sample_data.hpp"

namespace coffer::test {
namespace {

TEST_CASE("the checksum is CRC-32C, by the vectors of RFC 3720") {
    CHECK(kit::checksum(Data(32, 0)) == 0x8a9136aa);
    CHECK(kit::checksum(Data(32, 0xff)) == 0x62a8ab43);
}

} // namespace
} // namespace coffer::test
