#include "models/crypto/counter_mode.hpp"
#include "tests/support/sample_data.hpp"

#include <cryptopp/aes.h>
#include <cryptopp/cmac.h>
#include <fmt/core.h>

#include <map>
#include <set>

namespace coffer::test {
namespace {

using crypto::Block;
using crypto::Counter;
using crypto::CounterMode;
using crypto::SplitCounters;

// The examples of NIST SP 800-38B for AES-128.
constexpr crypto::Key key{0x2b, 0x7e, 0x15, 0x16, 0x28, 0xae, 0xd2, 0xa6,
                          0xab, 0xf7, 0x15, 0x88, 0x09, 0xcf, 0x4f, 0x3c};
constexpr std::string_view message = "\x6b\xc1\xbe\xe2\x2e\x40\x9f\x96\xe9\x3d\x7e\x11\x73\x93\x17\x2a"
                                     "\xae\x2d\x8a\x57\x1e\x03\xac\x9c\x9e\xb7\x6f\xac\x45\xaf\x8e\x51"
                                     "\x30\xc8\x1c\x46\xa3\x5c\xe4\x11\xe5\xfb\xc1\x19\x1a\x0a\x52\xef"
                                     "\xf6\x9f\x24\x45\xdf\x4f\x9b\x17\xad\x2b\x41\x7b\xe6\x6c\x37\x10";

std::string hex_of(const auto& object, std::size_t length = 16) {
    std::string digits;
    for (const std::uint8_t byte : bytes_of(object).first(length))
        digits += fmt::format("{:02x}", byte);
    return digits;
}

TEST_CASE("tags and derived keys are the CMACs of NIST SP 800-38B") {
    const crypto::Mac mac(key);
    for (const auto& [length, cmac] : std::map<std::size_t, std::string>{{0, "bb1d6929e95937287fa37d129b756746"},
                                                                         {16, "070a16b46b4d4144f79bdd9dd04a287c"},
                                                                         {40, "dfa66747de9ae63030ca32611497c827"},
                                                                         {64, "51f0bebf7e3b9d92fc49741779363cfe"}}) {
        CHECK(hex_of(mac.derive(message.substr(0, length))) == cmac);
        CHECK(hex_of(mac.tag({}, view_of(message).first(length)), 8) == cmac.substr(0, 16));
    }
}

TEST_CASE("a MAC takes its numbers before its bytes, least significant byte first") {
    const crypto::Mac mac(key);
    constexpr std::uint64_t first = 0x969f402ee2bec16b, second = 0x2a179373117e3de9;
    CHECK(mac.tag({first, second}, view_of(message.substr(16))) == mac.tag({}, view_of(message)));
    CHECK(mac.derive(message.substr(8), {first}) == mac.derive(message));
}

TEST_CASE("a batch of any size gives each block the tag that it has alone") {
    const crypto::Mac mac(key);
    for (std::size_t count = 0; count <= 35; ++count) {
        std::vector<std::uint64_t> padded(count), whole(count);
        crypto::Mac::Batch with_three(mac), with_six(mac);
        for (std::uint64_t index = 0; index < count; ++index) {
            with_three.add({index, 2, 3}, {count, index}, padded[index]);
            with_six.add({1, 2, 3, 4, 5, index}, {count, index}, whole[index]);
        }
        with_three.finish();
        with_six.finish();
        for (std::uint64_t index = 0; index < count; ++index) {
            const Block block{count, index};
            REQUIRE(padded[index] == mac.tag({index, 2, 3}, bytes_of(block)));
            REQUIRE(whole[index] == mac.tag({1, 2, 3, 4, 5, index}, bytes_of(block)));
        }
    }
}

TEST_CASE("a MAC agrees with Crypto++'s own CMAC at every length") {
    const crypto::Mac mac(key);
    CryptoPP::CMAC<CryptoPP::AES> reference(key.data(), key.size());
    const Data text = noise(300);
    for (std::size_t length = 0; length <= text.size(); ++length) {
        const ByteView bytes = ByteView(text).first(length);
        const auto expected = [&](std::initializer_list<std::uint64_t> numbers) {
            std::uint64_t tag = 0;
            for (const std::uint64_t number : numbers)
                reference.Update(bytes_of(number).data(), sizeof number);
            reference.CalculateTruncatedDigest(bytes_of(tag).data(), sizeof tag, bytes.data(), length);
            return tag;
        };
        for (const auto numbers : std::initializer_list<std::initializer_list<std::uint64_t>>{
                 {}, {1}, {1, 2}, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17}})
            REQUIRE(mac.tag(numbers, bytes) == expected(numbers));
    }
}

TEST_CASE("pads are the variable-text answers of NIST's AES validation suite") {
    const CounterMode cipher(crypto::Key{});
    constexpr std::uint64_t ones = ~std::uint64_t{0}, last_line = (CounterMode::most_lines - 1) * crypto::block_size;
    CHECK(hex_of(cipher.apply(0, {0x80, 0}, {})) == "3ad78e726c1ec02b7ebfe92b23d9ec34");
    CHECK(hex_of(cipher.apply(0, {ones, 0}, {})) == "f807c3e7985fe0f5a50e2cdb25c5109e");
    CHECK(hex_of(cipher.apply(last_line, {ones, 0}, {})) == "545f2b83d9616dccf60fa9830e9cd287");
}

TEST_CASE("a line is XORed with AES of its major counter, number, minor counter and quarter") {
    const CounterMode cipher(key);
    const CryptoPP::AES::Encryption aes(key.data(), key.size());
    Block plain, expected;
    kit::Random(1).fill(bytes_of(plain));
    for (std::uint8_t quarter = 0; quarter < 4; ++quarter) {
        const std::array<std::uint8_t, 16> seed{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 127, quarter};
        aes.ProcessAndXorBlock(seed.data(), &bytes_of(plain)[16 * quarter], &bytes_of(expected)[16 * quarter]);
    }
    constexpr std::uint64_t address = 0x0e0d0c0b0a09 * crypto::block_size;
    constexpr Counter counter{0x0807060504030201, 127};
    CHECK(cipher.apply(address, counter, plain) == expected);
    CHECK(cipher.apply(address, counter, expected) == plain);
}

TEST_CASE("each bit of the key, the line's number and the counters gives four new quarters of pad") {
    const CounterMode cipher(key);
    std::vector<Block> pads{cipher.apply(0, {}, {})};
    for (std::uint64_t bit = 1; bit != 0; bit <<= 1) {
        pads.push_back(cipher.apply(0, {bit, 0}, {}));
        if (bit < CounterMode::most_lines)
            pads.push_back(cipher.apply(bit * crypto::block_size, {}, {}));
        if (bit <= SplitCounters{}.largest_minor())
            pads.push_back(cipher.apply(0, {0, bit}, {}));
    }
    for (unsigned bit = 0; bit < 8 * key.size(); ++bit) {
        crypto::Key other = key;
        other[bit / 8] ^= 1 << bit % 8;
        pads.push_back(CounterMode(other).apply(0, {}, {}));
    }
    std::set<std::uint64_t> words;
    for (const Block& pad : pads)
        words.insert(pad.begin(), pad.end());
    CHECK(words.size() == 8 * pads.size());
}

TEST_CASE("each minor counter has seven bits of its own, even across two words") {
    for (unsigned line = 0; line < SplitCounters::lines; ++line) {
        SplitCounters counters;
        counters.set(line, {0, SplitCounters{}.largest_minor()});
        Block expected{};
        for (unsigned bit = 64 + 7 * line; bit < 64 + 7 * (line + 1); ++bit)
            expected[bit / 64] |= std::uint64_t{1} << bit % 64;
        CHECK(counters.block == expected);
    }
}

TEST_CASE("split counters count each line's writes, and an overflow starts the whole page afresh") {
    SplitCounters counters;
    std::array<Counter, SplitCounters::lines> expected{}, found{};
    kit::Random random(1);
    while (expected[0].major < 3) {
        const unsigned line = random.below(SplitCounters::lines);
        if (++expected[line].minor == 128)
            expected.fill({expected[line].major + 1, 0});
        counters.set(line, counters.after(line));
        for (unsigned each = 0; each < found.size(); ++each)
            found[each] = counters.of(each);
        if (found != expected)
            FAIL("after a write to line " << line << " under major counter " << expected[0].major);
    }
    CHECK(counters.block == Block{3});
}

} // namespace
} // namespace coffer::test
