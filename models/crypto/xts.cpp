#include "models/crypto/xts.hpp"

#include <cryptopp/aes.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace coffer::crypto {
namespace {

/// A block as two words, the less significant first, and as one of the host's vectors.
using Tweak = std::array<std::uint64_t, 2>;
using Vector = std::uint64_t __attribute__((vector_size(sizeof(Tweak))));

/// Each is the one before it times the primitive element of GF(2^128) (IEEE 1619, 5.2).
void continue_from(Tweak first, std::span<Tweak> tweaks) {
    auto [low, high] = first;
    for (Tweak& tweak : tweaks) {
        tweak = {low, high};
        const std::uint64_t overflow = -(high >> 63) & 0x87;
        high = high << 1 | low >> 63;
        low = low << 1 ^ overflow;
    }
}

void mask(ByteSpan text, const Tweak* tweaks) {
    for (std::size_t at = 0; at < text.size(); at += sizeof(Vector)) {
        Vector block;
        std::memcpy(&block, &text[at], sizeof block);
        block ^= std::bit_cast<Vector>(*tweaks++);
        std::memcpy(&text[at], &block, sizeof block);
    }
}

/// Crypto++'s own XTS gives its cipher four blocks at a time. This gives it as many sectors as fit in the largest.
void apply_to_sectors(const CryptoPP::BlockTransformation& cipher, const CryptoPP::BlockTransformation& tweaker,
                      std::uint64_t number, ByteSpan sectors, std::size_t sector_size) {
    constexpr auto in_parallel = CryptoPP::BlockTransformation::BT_AllowParallel;
    const std::size_t blocks_each = sector_size / sizeof(Tweak), most = Xts::largest_sector / sector_size;
    alignas(Vector) std::array<Tweak, Xts::largest_sector / sizeof(Tweak)> starts, tweaks;
    for (std::size_t left = sectors.size() / sector_size, count = 0; left > 0; left -= count) {
        count = std::min(left, most);
        const ByteSpan batch = sectors.last(left * sector_size).first(count * sector_size);
        for (std::size_t sector = 0; sector < count; ++sector)
            starts[sector] = {number++, 0};
        tweaker.AdvancedProcessBlocks(bytes_of(starts).data(), nullptr, bytes_of(starts).data(), count * sizeof(Tweak),
                                      in_parallel);
        for (std::size_t sector = 0; sector < count; ++sector)
            continue_from(starts[sector], std::span(tweaks).subspan(sector * blocks_each, blocks_each));
        mask(batch, tweaks.data());
        cipher.AdvancedProcessBlocks(batch.data(), bytes_of(tweaks).data(), batch.data(), batch.size(), in_parallel);
    }
}

} // namespace

struct Xts::Ciphers {
    CryptoPP::AES::Encryption forward, tweaker;
    CryptoPP::AES::Decryption inverse;
};

Xts::Xts(ByteView key) : ciphers_(std::make_unique<Ciphers>()) {
    const std::size_t half = key.size() / 2;
    ciphers_->forward.SetKey(key.data(), half);
    ciphers_->inverse.SetKey(key.data(), half);
    ciphers_->tweaker.SetKey(key.data() + half, half);
}

Xts::~Xts() = default;

void Xts::encrypt(std::uint64_t first, ByteSpan sectors, std::size_t sector_size) {
    apply_to_sectors(ciphers_->forward, ciphers_->tweaker, first, sectors, sector_size);
}

void Xts::decrypt(std::uint64_t first, ByteSpan sectors, std::size_t sector_size) {
    apply_to_sectors(ciphers_->inverse, ciphers_->tweaker, first, sectors, sector_size);
}

} // namespace coffer::crypto
