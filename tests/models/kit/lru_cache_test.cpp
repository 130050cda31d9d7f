#include "models/kit/lru_cache.hpp"
#include "tests/support/sample_data.hpp"

namespace coffer::test {
namespace {

TEST_CASE("an LRU cache holds the values of each set that were inserted or found last") {
    const std::size_t sets = GENERATE(1, 3, 4), ways = GENERATE(1, 3, 8, 16);
    kit::LruCache<std::uint64_t> cache(sets * ways, ways);
    std::vector<std::vector<std::uint64_t>> oldest_first(sets);
    kit::Random random(1);
    for (int step = 0; step < 2000; ++step) {
        const std::uint64_t key = random.below(2 * sets * ways) * 1001;
        std::vector<std::uint64_t>& set = oldest_first[key % sets];
        const std::uint64_t* value = cache.peek(key);
        REQUIRE((value != nullptr ? *value : 0) == (std::ranges::count(set, key) == 1 ? key + 1 : 0));
        if (value == nullptr) {
            const bool full = set.size() == ways;
            cache.insert(key, key + 1, [&](std::uint64_t evicted, std::uint64_t held) {
                REQUIRE(held == (full ? set.front() + 1 : 0));
                REQUIRE((!full || evicted == set.front()));
            });
            set.erase(set.begin(), set.begin() + full);
            set.push_back(key);
        } else if (step % 4 == 0) {
            cache.erase(key);
            std::erase(set, key);
        } else if (step % 4 == 1) {
            REQUIRE(cache.find(key) == value);
            std::erase(set, key);
            set.push_back(key);
        }
    }
}

TEST_CASE("an LRU cache leaves out ways beyond its entries, and entries that fill no set") {
    CHECK(kit::LruCache<int>(5, 16).size() == 5);
    CHECK(kit::LruCache<int>(16, 3).size() == 15);
}

} // namespace
} // namespace coffer::test
