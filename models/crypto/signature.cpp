#include "models/crypto/signature.hpp"

#include <cryptopp/donna.h>

namespace coffer::crypto {

PublicKey public_key_of(const SigningKey& key) {
    PublicKey derived;
    CryptoPP::Donna::ed25519_publickey(derived.data(), key.data());
    return derived;
}

Signature sign(ByteView message, const SigningKey& key) {
    Signature signature;
    CryptoPP::Donna::ed25519_sign(message.data(), message.size(), key.data(), public_key_of(key).data(),
                                  signature.data());
    return signature;
}

bool is_signed(ByteView message, const Signature& signature, const PublicKey& key) {
    return CryptoPP::Donna::ed25519_sign_open(message.data(), message.size(), key.data(), signature.data()) == 0;
}

} // namespace coffer::crypto
