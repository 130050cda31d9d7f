#include "models/crypto/counter_mode.hpp"

#include <cryptopp/aes.h>

namespace coffer::crypto {

struct CounterMode::Cipher : CryptoPP::AES::Encryption {};

CounterMode::CounterMode(const Key& key, Layer layer) : cipher_(std::make_shared<Cipher>()), layer_(layer) {
    cipher_->SetKey(key.data(), key.size());
}

void CounterMode::apply(Seed seed, ByteSpan text) const {
    std::array<Seed, 32> seeds;
    for (std::uint64_t chunk = 0; chunk < text.size() / sizeof seed; ++chunk)
        seeds.at(chunk) = {seed[0], seed[1] | chunk << 56};
    cipher_->AdvancedProcessBlocks(bytes_of(seeds).data(), text.data(), text.data(), text.size(),
                                   CryptoPP::BlockTransformation::BT_AllowParallel);
}

Block CounterMode::apply(std::uint64_t address, Counter counter, const Block& text) const {
    static_assert(SplitCounters::most_minor_bits <= 8);
    Block result = text;
    apply({counter.major, address / block_size | counter.minor << 48 | static_cast<std::uint64_t>(layer_) << 63},
          bytes_of(result));
    return result;
}

} // namespace coffer::crypto
