#include "models/ssd/geometry.hpp"

#include <catch2/catch.hpp>

namespace coffer::ssd {
namespace {

using Catch::Contains;

Geometry geometry_of(kit::Settings settings) {
    kit::Registry registry{std::move(settings)};
    return Geometry({registry, "ssd"});
}

TEST_CASE("capacity is rounded down to whole blocks in every plane") {
    const Geometry geometry = geometry_of({{"ssd.capacity", "512GB"}, {"ssd.namespaces", "2"}});
    CHECK(geometry.planes() == 16);
    CHECK(geometry.blocks_per_plane() == 122'070);
    CHECK(geometry.pages() == 124'999'680);
    CHECK(geometry.pages_per_namespace() == 53'124'864);
}

TEST_CASE("an impossible geometry is refused with its remedy") {
    CHECK_THROWS_WITH(geometry_of({{"ssd.capacity", "1MiB"}}),
                      Contains("ssd.capacity: 1MiB is less than one block") && Contains("raise it to 4MiB"));
    CHECK_THROWS_WITH(geometry_of({{"ssd.capacity", "4MiB"}}), Contains("collection needs"));
    CHECK_THROWS_WITH(geometry_of({{"ssd.ftl.keep_free", "0.2"}}), Contains("lower ssd.ftl.keep_free"));
    CHECK_THROWS_WITH(geometry_of({{"ssd.nand.bad_blocks", "5000"}}), Contains("leaves 0 of 32768 blocks spare"));
    CHECK_THROWS_WITH(geometry_of({{"ssd.capacity", "64KiB"},
                                   {"ssd.nand.channels", "1"},
                                   {"ssd.nand.pages_per_block", "4"},
                                   {"ssd.namespaces", "16"}}),
                      Contains("ssd.namespaces: 16 namespaces do not fit"));
}

} // namespace
} // namespace coffer::ssd
