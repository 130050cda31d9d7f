// Ed25519 (RFC 8032).
#pragma once

#include "models/kit/units.hpp"

#include <array>

namespace coffer::crypto {

using SigningKey = std::array<std::uint8_t, 32>;
using PublicKey = std::array<std::uint8_t, 32>;
using Signature = std::array<std::uint8_t, 64>;

PublicKey public_key_of(const SigningKey& key);
Signature sign(ByteView message, const SigningKey& key);
bool is_signed(ByteView message, const Signature& signature, const PublicKey& key);

} // namespace coffer::crypto
