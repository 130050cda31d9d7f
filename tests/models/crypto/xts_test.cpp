#include "models/crypto/xts.hpp"
#include "tests/support/sample_data.hpp"

#include <cryptopp/aes.h>
#include <cryptopp/xts.h>

#include <numeric>

namespace coffer::test {
namespace {

Data from_hex(const std::string& digits) {
    Data data;
    for (std::size_t at = 0; at < digits.size(); at += 2)
        data.push_back(std::stoi(digits.substr(at, 2), nullptr, 16));
    return data;
}

Data encrypted(const Data& key, std::uint64_t sector, const Data& plain) {
    crypto::Xts xts(key);
    Data cipher = plain;
    xts.encrypt(sector, cipher, cipher.size());
    Data back = cipher;
    xts.decrypt(sector, back, back.size());
    CHECK(back == plain);
    return cipher;
}

TEST_CASE("XTS gives vectors 1 and 2 of IEEE 1619") {
    CHECK(encrypted(Data(32), 0, Data(32)) ==
          from_hex("917cf69ebd68b2ec9b9fe9a3eadda692cd43d2f59598ed858c02c2652fbf922e"));
    CHECK(encrypted(from_hex(std::string(32, '1') + std::string(32, '2')), 0x3333333333, Data(32, 0x44)) ==
          from_hex("c454185e6a16936e39334038acef838bfb186fff7480adc4289382ecd6d394f0"));
}

TEST_CASE("XTS gives vector 4 of IEEE 1619 over a whole sector") {
    Data plain(512);
    std::iota(plain.begin(), plain.end(), 0);
    const Data key = from_hex("2718281828459045235360287471352631415926535897932384626433832795");
    const Data cipher = encrypted(key, 0, plain);
    CHECK(slice(cipher, 0, 32) == from_hex("27a7479befa1d476489f308cd4cfa6e2a96e4bbe3208ff25287dd3819616e89c"));
    CHECK(slice(cipher, 480, 32) == from_hex("eb4a427d1923ce3ff262735779a418f20a282df920147beabe421ee5319d0568"));
}

TEST_CASE("XTS agrees with Crypto++'s own mode, for both sizes of key and the largest sector") {
    const Data key = noise(GENERATE(32, 64), 3), plain = noise(crypto::Xts::largest_sector);
    const std::array<std::uint64_t, 2> sector{0x0123456789abcdef, 0};
    Data expected(plain.size());
    CryptoPP::XTS_Mode<CryptoPP::AES>::Encryption(key.data(), key.size(), bytes_of(sector).data())
        .ProcessData(expected.data(), plain.data(), plain.size());
    CHECK(encrypted(key, sector[0], plain) == expected);
}

TEST_CASE("XTS tweaks each sector of a run by its own number") {
    constexpr std::uint64_t first = 0xffffffff;
    const Data key = noise(32, 2), plain = noise(11 * 512);
    Data run = plain;
    crypto::Xts(key).encrypt(first, run, 512);
    for (std::size_t index = 0; index < 11; ++index)
        CHECK(slice(run, index * 512, 512) == encrypted(key, first + index, slice(plain, index * 512, 512)));
}

} // namespace
} // namespace coffer::test
