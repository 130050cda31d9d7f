#pragma once

#include "models/kit/units.hpp"

#include <array>
#include <initializer_list>
#include <memory>

namespace coffer::crypto {

using Key = std::array<std::uint8_t, 16>;
/// An AES block that is never used twice under one key.
using Seed = std::array<std::uint64_t, 2>;

/// AES-CMAC (NIST SP 800-38B), cut to 64 bits. One that has been given no key must not be used.
class Mac {
public:
    Mac() = default;
    explicit Mac(const Key& key);

    /// Of some numbers, which bind the tag to a place and a time, followed by the bytes.
    std::uint64_t tag(std::initializer_list<std::uint64_t> numbers, ByteView bytes = {}) const;

    /// A key of its own for one purpose, and for one session if there are nonces.
    Key derive(std::string_view purpose, std::initializer_list<std::uint64_t> nonces = {}) const;

private:
    struct Cipher;

    void compute(std::initializer_list<std::uint64_t> numbers, ByteView bytes, ByteSpan result) const;

    std::shared_ptr<Cipher> cipher_;
};

/// AES-GMAC (NIST SP 800-38D): GHASH, which alone is linear, masked by the cipher.
class Gmac {
public:
    explicit Gmac(const Key& key);

    /// Fills `result`, of up to 16 bytes.
    void tag(const Seed& nonce, ByteView bytes, ByteSpan result) const;

private:
    struct Cipher;
    std::shared_ptr<Cipher> cipher_;
};

} // namespace coffer::crypto
