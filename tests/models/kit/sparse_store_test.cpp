#include "models/kit/sparse_store.hpp"
#include "tests/support/sample_data.hpp"

namespace coffer::test {
namespace {

std::vector<std::uint64_t> chunks_of(const kit::SparseStore& store) {
    std::vector<std::uint64_t> present;
    store.for_each([&](std::uint64_t chunk, ByteView) { present.push_back(chunk); });
    return present;
}

TEST_CASE("a sparse store behaves as a flat array") {
    constexpr std::uint32_t chunk = 7;
    kit::SparseStore store({1200, chunk, 0xff});
    Data flat(store.size(), 0xff), all(store.size());
    kit::Random random(1);
    for (int step = 0; step < 300; ++step) {
        const Data data = noise(random.below(30), step);
        const std::uint64_t offset = random.below(flat.size() - data.size() + 1), dropped = random.below(1200);
        store.write(offset, data);
        std::ranges::copy(data, flat.data() + offset);
        store.discard(dropped);
        std::fill_n(&flat[dropped * chunk], chunk, 0xff);
    }
    store.read(0, all);
    CHECK(all == flat);
}

TEST_CASE("a sparse store of half a terabyte holds only what was written") {
    kit::SparseStore store({1 << 27, 4096});
    Data data(8);
    store.read(1 << 20, data);
    store.write(4095, noise(2));
    store.write(store.size() - 1, noise(1));
    CHECK(chunks_of(store) == std::vector<std::uint64_t>{0, 1, (1 << 27) - 1});
    store.clear();
    CHECK(store.next_present(0) == 1 << 27);
}

TEST_CASE("a sparse store's first chunk is blank again once it is discarded or the store is cleared") {
    kit::SparseStore store({4, 8});
    store.write(0, noise(8));
    store.discard(0);
    store.write(8, noise(8));
    CHECK(store.find(0).empty());
    store.write(0, noise(8));
    store.clear();
    CHECK(store.find(0).empty());
}

TEST_CASE("the next present chunk is found from anywhere, across empty leaves and branches") {
    constexpr std::uint64_t leaf = 512, branch = leaf * leaf, chunks = 5 * branch + 3;
    const std::vector<std::uint64_t> edges{leaf - 1,   leaf,           branch - 1, branch,    branch + leaf + 1,
                                           3 * branch, 4 * branch - 1, 5 * branch, chunks - 1};
    for (const std::uint64_t present : edges) {
        kit::SparseStore store({chunks, 1});
        store.touch(leaf + 7);
        store.discard(leaf + 7);
        store.touch(present);
        for (const std::uint64_t edge : edges)
            for (const std::uint64_t from : {edge - 1, edge, edge + 1})
                CHECK(store.next_present(from) == (from <= present ? present : chunks));
    }
}

} // namespace
} // namespace coffer::test
