#pragma once

#include "models/kit/units.hpp"

#include <memory>

namespace coffer::crypto {

/// XTS-AES (IEEE 1619) over storage sectors, each tweaked by its number.
class Xts {
public:
    /// A sector is whole blocks of 16 bytes, and no longer than this.
    static constexpr std::size_t largest_sector = 4096;

    /// The data key followed by the tweak key.
    explicit Xts(ByteView key);
    ~Xts();

    /// In place. `sectors` holds whole sectors, the first of which is numbered `first`.
    void encrypt(std::uint64_t first, ByteSpan sectors, std::size_t sector_size);
    void decrypt(std::uint64_t first, ByteSpan sectors, std::size_t sector_size);

private:
    struct Ciphers;
    std::unique_ptr<Ciphers> ciphers_;
};

} // namespace coffer::crypto
