#include "models/crypto/xts.hpp"

#include <cryptopp/aes.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace coffer::crypto {
namespace {

/// A block in one of the host's vector registers, as two words and as four.
using Tweak = std::uint64_t __attribute__((vector_size(16)));
using TweakQuarters = std::int32_t __attribute__((vector_size(16)));

/// Multiplies by the primitive element of GF(2^128) (IEEE 1619, 5.2).
Tweak doubled(Tweak tweak) {
    const auto quarters = std::bit_cast<TweakQuarters>(tweak);
    const TweakQuarters carries = __builtin_shufflevector(quarters, quarters, 3, 3, 1, 1) >> 31;
    return tweak << 1 ^ (std::bit_cast<Tweak>(carries) & Tweak{0x87, 1});
}

/// Crypto++'s own XTS gives its cipher four blocks at a time. This gives it as many sectors as fit in the largest.
void apply_to_sectors(const CryptoPP::BlockTransformation& cipher, const CryptoPP::BlockTransformation& tweaker,
                      std::uint64_t number, ByteSpan sectors, std::size_t sector_size) {
    constexpr auto in_parallel = CryptoPP::BlockTransformation::BT_AllowParallel;
    const std::size_t blocks_each = sector_size / sizeof(Tweak), most = Xts::largest_sector / sector_size;
    std::array<Tweak, Xts::largest_sector / sizeof(Tweak)> starts, tweaks;
    for (std::size_t left = sectors.size() / sector_size, count = 0; left > 0; left -= count) {
        count = std::min(left, most);
        const ByteSpan batch = sectors.last(left * sector_size).first(count * sector_size);
        for (std::size_t sector = 0; sector < count; ++sector)
            starts[sector] = Tweak{number++, 0};
        tweaker.AdvancedProcessBlocks(bytes_of(starts).data(), nullptr, bytes_of(starts).data(), count * sizeof(Tweak),
                                      in_parallel);
        // Across the sectors, since each one's tweaks depend on one another.
        for (std::size_t block = 0; block < blocks_each; ++block) {
            for (std::size_t sector = 0, index = block; sector < count; ++sector, index += blocks_each) {
                const Tweak tweak = starts[sector];
                Tweak text;
                std::memcpy(&text, &batch[index * sizeof text], sizeof text);
                text ^= tweak;
                std::memcpy(&batch[index * sizeof text], &text, sizeof text);
                tweaks[index] = tweak;
                starts[sector] = doubled(tweak);
            }
        }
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
