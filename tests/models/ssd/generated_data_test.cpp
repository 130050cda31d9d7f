#include "models/ssd/generated_data.hpp"
#include "tests/support/sample_data.hpp"

namespace coffer::test {
namespace {

TEST_CASE("the data of a write are the generator's own bytes, whatever the host") {
    kit::Random plain(7), fast(7);
    for (const std::size_t sectors : {0, 1, 8, 257}) {
        Data expected(sectors * 512), found(sectors * 512);
        plain.fill(expected);
        ssd::fill_sectors(fast, found);
        CHECK(found == expected);
        CHECK(fast.position() == plain.position());
    }
}

} // namespace
} // namespace coffer::test
