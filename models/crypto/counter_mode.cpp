#include "models/crypto/counter_mode.hpp"

#include <cryptopp/aes.h>

namespace coffer::crypto {

struct CounterMode::Cipher : CryptoPP::AES::Encryption {};

CounterMode::CounterMode(const Key& key) : cipher_(std::make_shared<Cipher>()) {
    cipher_->SetKey(key.data(), key.size());
}

Block CounterMode::apply(std::uint64_t address, Counter counter, const Block& text) const {
    static_assert(SplitCounters::minor_bits <= 8);
    Block seeds, result;
    for (std::uint64_t quarter = 0; quarter < seeds.size() / 2; ++quarter) {
        seeds[2 * quarter] = counter.major;
        seeds[2 * quarter + 1] = address / block_size | counter.minor << 48 | quarter << 56;
    }
    cipher_->AdvancedProcessBlocks(bytes_of(seeds).data(), bytes_of(text).data(), bytes_of(result).data(), block_size,
                                   CryptoPP::BlockTransformation::BT_AllowParallel);
    return result;
}

} // namespace coffer::crypto
