#include "models/crypto/metadata_cache.hpp"
#include "tests/support/sample_data.hpp"

namespace coffer::test {
namespace {

using crypto::Block;

/// Two sets of two ways, so addresses that are 128 apart compete.
struct SmallCache {
    crypto::MetadataCache cache{256_B, 2};
};

TEST_CASE_METHOD(SmallCache, "a metadata cache drops the least recently used block of a set") {
    for (const std::uint64_t address : {0, 64, 128})
        cache.put(address, {address + 1});
    CHECK(cache.find(0) != nullptr);
    CHECK_FALSE(cache.put(256, {257}));
    CHECK(cache.find(128) == nullptr);
    for (const std::uint64_t address : {0, 64, 256}) {
        REQUIRE(cache.find(address) != nullptr);
        CHECK(*cache.find(address) == Block{address + 1});
    }
}

TEST_CASE_METHOD(SmallCache, "a metadata cache hands back a dirty block once, with its latest bytes") {
    cache.put(64, {1}, true);
    CHECK_FALSE(cache.put(64, {2}, true));
    CHECK_FALSE(cache.put(192, {3}));
    const auto evicted = cache.put(320, {4});
    REQUIRE(evicted);
    CHECK(evicted->address == 64);
    CHECK(evicted->block == Block{2});
    CHECK_FALSE(cache.put(448, {5}));
    CHECK_FALSE(cache.put(576, {6}));
}

TEST_CASE_METHOD(SmallCache, "a block that a metadata cache forgets leaves its slot to the next") {
    cache.put(0, {1});
    cache.put(128, {2});
    cache.forget(128);
    cache.forget(512);
    CHECK(cache.find(128) == nullptr);
    cache.put(256, {3});
    CHECK(cache.find(0) != nullptr);
}

} // namespace
} // namespace coffer::test
