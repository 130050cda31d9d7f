#include "models/crypto/mac.hpp"

#include <cryptopp/aes.h>
#include <cryptopp/cmac.h>
#include <cryptopp/gcm.h>

namespace coffer::crypto {

struct Mac::Cipher : CryptoPP::CMAC<CryptoPP::AES> {};

Mac::Mac(const Key& key) : cipher_(std::make_shared<Cipher>()) {
    cipher_->SetKey(key.data(), key.size());
}

void Mac::compute(std::initializer_list<std::uint64_t> numbers, ByteView bytes, ByteSpan result) const {
    cipher_->Update(reinterpret_cast<const std::uint8_t*>(numbers.begin()), numbers.size() * sizeof(std::uint64_t));
    cipher_->Update(bytes.data(), bytes.size());
    cipher_->TruncatedFinal(result.data(), result.size());
}

std::uint64_t Mac::tag(std::initializer_list<std::uint64_t> numbers, ByteView bytes) const {
    std::uint64_t result = 0;
    compute(numbers, bytes, bytes_of(result));
    return result;
}

Key Mac::derive(std::string_view purpose, std::initializer_list<std::uint64_t> nonces) const {
    Key key;
    compute(nonces, view_of(purpose), key);
    return key;
}

struct Gmac::Cipher : CryptoPP::GCM<CryptoPP::AES>::Encryption {};

Gmac::Gmac(const Key& key) : cipher_(std::make_shared<Cipher>()) {
    const Seed unused{};
    cipher_->SetKeyWithIV(key.data(), key.size(), bytes_of(unused).data(), sizeof unused);
}

void Gmac::tag(const Seed& nonce, ByteView bytes, ByteSpan result) const {
    cipher_->EncryptAndAuthenticate(nullptr, result.data(), result.size(), bytes_of(nonce).data(), sizeof nonce,
                                    bytes.data(), bytes.size(), nullptr, 0);
}

} // namespace coffer::crypto
