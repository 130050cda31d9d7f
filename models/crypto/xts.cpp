#include "models/crypto/xts.hpp"

#include <cryptopp/aes.h>
#include <cryptopp/misc.h>

#include <array>

namespace coffer::crypto {
namespace {

using Tweak = std::array<std::uint64_t, 2>;

/// Multiplies by the primitive element of GF(2^128) (IEEE 1619, 5.2).
Tweak doubled(Tweak tweak) {
    return {tweak[0] << 1 ^ (tweak[1] >> 63) * 0x87, tweak[1] << 1 | tweak[0] >> 63};
}

/// Crypto++'s own XTS gives its cipher four blocks at a time, and takes three times as long as this.
void apply_to_sectors(const CryptoPP::BlockTransformation& cipher, const CryptoPP::BlockTransformation& tweaker,
                      std::uint64_t first, ByteSpan sectors, std::size_t sector_size) {
    for (std::uint64_t number = first; !sectors.empty(); ++number, sectors = sectors.subspan(sector_size)) {
        Tweak start{number, 0};
        tweaker.ProcessBlock(bytes_of(start).data());
        std::array<Tweak, Xts::largest_sector / sizeof(Tweak)> tweaks;
        Tweak next = start;
        for (std::size_t block = 0; block < sector_size / sizeof next; ++block, next = doubled(next))
            tweaks.at(block) = next;
        CryptoPP::xorbuf(sectors.data(), bytes_of(tweaks).data(), sector_size);
        cipher.AdvancedProcessBlocks(sectors.data(), bytes_of(tweaks).data(), sectors.data(), sector_size,
                                     CryptoPP::BlockTransformation::BT_AllowParallel);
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
