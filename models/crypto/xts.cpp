#include "models/crypto/xts.hpp"

#include <cryptopp/aes.h>
#include <cryptopp/xts.h>

#include <array>

namespace coffer::crypto {
namespace {

using Tweak = std::array<std::uint64_t, 2>;

void transform(CryptoPP::SymmetricCipher& cipher, std::uint64_t first, ByteSpan sectors, std::size_t sector_size) {
    for (Tweak tweak{first, 0}; !sectors.empty(); ++tweak[0], sectors = sectors.subspan(sector_size)) {
        cipher.Resynchronize(bytes_of(tweak).data(), sizeof tweak);
        cipher.ProcessData(sectors.data(), sectors.data(), sector_size);
    }
}

} // namespace

struct Xts::Ciphers {
    CryptoPP::XTS_Mode<CryptoPP::AES>::Encryption forward;
    CryptoPP::XTS_Mode<CryptoPP::AES>::Decryption inverse;
};

Xts::Xts(ByteView key) : ciphers_(std::make_unique<Ciphers>()) {
    const Tweak none{};
    ciphers_->forward.SetKeyWithIV(key.data(), key.size(), bytes_of(none).data());
    ciphers_->inverse.SetKeyWithIV(key.data(), key.size(), bytes_of(none).data());
}

Xts::~Xts() = default;

void Xts::encrypt(std::uint64_t first, ByteSpan sectors, std::size_t sector_size) {
    transform(ciphers_->forward, first, sectors, sector_size);
}

void Xts::decrypt(std::uint64_t first, ByteSpan sectors, std::size_t sector_size) {
    transform(ciphers_->inverse, first, sectors, sector_size);
}

} // namespace coffer::crypto
