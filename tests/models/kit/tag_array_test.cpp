#include "models/kit/tag_array.hpp"
#include "tests/support/sample_data.hpp"

namespace coffer::test {
namespace {

TEST_CASE("a tag array holds the keys of each set that were filled or touched last") {
    constexpr std::size_t sets = 3, ways = 4;
    kit::TagArray tags(sets * ways, ways);
    std::array<std::vector<std::uint64_t>, sets> oldest_first;
    kit::Random random(1);
    for (int step = 0; step < 3000; ++step) {
        const std::uint64_t key = random.below(24);
        std::vector<std::uint64_t>& set = oldest_first[key % sets];
        const auto slot = tags.find(key);
        REQUIRE(slot.has_value() == (std::ranges::count(set, key) == 1));
        if (!slot) {
            const bool full = set.size() == ways;
            REQUIRE(tags.key_at(tags.victim(key)) == (full ? std::optional(set.front()) : std::nullopt));
            tags.fill(tags.victim(key), key);
            set.erase(set.begin(), set.begin() + full);
            set.push_back(key);
        } else if (step % 4 == 0) {
            tags.erase(*slot);
            std::erase(set, key);
        } else if (step % 4 == 1) {
            tags.touch(*slot);
            std::erase(set, key);
            set.push_back(key);
        }
    }
    tags.clear();
    for (kit::TagArray::Slot slot = 0; slot < tags.size(); ++slot)
        CHECK_FALSE(tags.key_at(slot));
}

TEST_CASE("a tag array leaves out ways beyond its slots, and slots that fill no set") {
    CHECK(kit::TagArray(16, 64).size() == 16);
    CHECK(kit::TagArray(16, 3).size() == 15);
}

} // namespace
} // namespace coffer::test
