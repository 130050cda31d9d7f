#pragma once

#include "models/crypto/mac.hpp"
#include "models/crypto/split_counters.hpp"

namespace coffer::crypto {

/// AES in counter mode (NIST SP 800-38A) over lines of memory. One that has been given no key must not be used.
///
/// The seed of each 16 bytes of pad is, from its first byte: the major counter (8 bytes), the line's number (6), the
/// minor counter (1), and which quarter of the line it is (1).
class CounterMode {
public:
    static constexpr std::uint64_t most_lines = std::uint64_t{1} << 48;

    CounterMode() = default;
    explicit CounterMode(const Key& key);

    /// Encrypts, or decrypts, the line at `address`.
    Block apply(std::uint64_t address, Counter counter, const Block& text) const;

private:
    struct Cipher;
    std::shared_ptr<Cipher> cipher_;
};

} // namespace coffer::crypto
