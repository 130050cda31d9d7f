#pragma once

#include "models/crypto/xts.hpp"

#include <optional>
#include <vector>

namespace coffer::ssd {

/// How to make the 4 KiB of a page again.
struct Recipe {
    static constexpr std::uint32_t zeros = ~0U, plain = 0;

    std::uint64_t position = 0; ///< Of the generator
    std::uint64_t sector = 0;   ///< The first one's tweak
    std::uint32_t kind = zeros; ///< Or `plain`, or else the number of the cipher that the data have passed through
};

/// Recognises pages that the simulator can make again: zeros, generated data, and the ciphertext of generated data. So
/// the flash need not keep their bytes. None of this is hardware, and nothing that is simulated can tell.
class Recipes {
public:
    /// Only after making the page, and comparing every byte.
    std::optional<Recipe> recognise(ByteView page) const;
    void make(const Recipe& recipe, ByteSpan page) const;

    /// For generated data that this cipher encrypts. It is kept for good.
    Recipe encrypted(std::uint64_t position, std::uint64_t sector, const std::shared_ptr<crypto::Xts>& cipher);
    /// Ciphertext can be recognised only for some time after it was made, or was named here.
    void remember(const Recipe& recipe, ByteView ciphertext) const;

private:
    struct Recent {
        std::uint64_t first_word = 0;
        Recipe recipe;
    };
    static constexpr std::size_t recent_count = 1 << 16;

    std::vector<std::shared_ptr<crypto::Xts>> ciphers_;
    mutable std::vector<Recent> recent_; ///< By the first word of the ciphertext; empty until there is a cipher
};

} // namespace coffer::ssd
