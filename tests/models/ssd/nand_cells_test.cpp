#include "models/ssd/generated_data.hpp"
#include "models/ssd/nand_cells.hpp"
#include "tests/support/catch.hpp"

namespace coffer::ssd {
namespace {

NandPage generated_page(std::uint64_t position) {
    NandPage page{};
    kit::Random(position).fill(page.data);
    page.spare.fill(7);
    page.seal();
    return page;
}

bool holds(const NandCells& cells, std::uint32_t number, const NandPage& expected) {
    NandPage loaded, read;
    cells.load(number, loaded);
    cells.read(number * sizeof read, bytes_of(read));
    return std::ranges::equal(bytes_of(loaded), bytes_of(expected)) &&
           std::ranges::equal(bytes_of(read), bytes_of(expected));
}

TEST_CASE("generated data are recognised only if every byte is the generator's") {
    const std::uint64_t position = GENERATE(0ULL, 1ULL, 0x0123456789abcdefULL, ~0ULL);
    const Recipes recipes;
    NandPage page = generated_page(position);
    const Recipe found = recipes.recognise(page.data).value_or(Recipe{});
    CHECK(found.kind == Recipe::plain);
    CHECK(found.position == position);
    CHECK(generator_of(ByteView(page.data).subspan(3 * std::size_t{SSD_SECTOR_SIZE})) == position_after(position, 3));
    page.data.back() ^= 1;
    CHECK(!recipes.recognise(page.data));
}

TEST_CASE("ciphertext is made again to the byte, and recognised when it is programmed elsewhere") {
    const auto cipher = std::make_shared<crypto::Xts>(ByteView(generated_page(1).data).first(32));
    NandPage page = generated_page(5);
    cipher->encrypt(80, page.data, SSD_SECTOR_SIZE);
    page.seal();
    NandCells cells(2, 4);
    CHECK(!cells.recipes.recognise(page.data));
    cells.recipes.remember(cells.recipes.encrypted(5, 80, cipher), page.data);
    CHECK(cells.recipes.recognise(page.data));
    cells.store(3, page);
    CHECK(holds(cells, 3, page));
}

TEST_CASE("a page is the same whether it has a recipe, bytes of its own, or a backdrop") {
    NandCells cells(3, 4);
    cells.lay({{false, true, false}, [](std::uint32_t page, NandPage& into, bool) { into = generated_page(page); }});
    cells.store(8, generated_page(8));
    CHECK(cells.pages_present() == 5);
    CHECK(cells.next_present(0) == 4);
    CHECK(cells.next_present(9) == 12);
    for (const std::uint32_t number : {5, 8}) {
        NandPage expected = generated_page(number);
        CHECK(holds(cells, number, expected));
        cells.write(number * sizeof expected + 9, bytes_of(expected.data[9] ^= 0x40));
        CHECK(holds(cells, number, expected));
    }
    cells.erase(1);
    CHECK(!cells.has(5));
    CHECK(cells.next_present(0) == 8);
}

} // namespace
} // namespace coffer::ssd
