#include "models/crypto/mac.hpp"

#include <cryptopp/aes.h>
#include <cryptopp/gcm.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace coffer::crypto {

/// Crypto++'s own CMAC calls its cipher for each part of a message, and takes twice as long over one of a few blocks.
/// Here the message is padded first, and the library chains all of it in one call.
struct Mac::Cipher final : CryptoPP::AES::Encryption {
    using Words = std::array<std::uint64_t, 2>;
    static constexpr std::size_t size = sizeof(Words);

    /// Multiplies by x in GF(2^128), most significant byte first (NIST SP 800-38B, 6.1).
    static Words doubled(Words value) {
        const std::uint64_t high = __builtin_bswap64(value[0]), low = __builtin_bswap64(value[1]);
        return {__builtin_bswap64(high << 1 | low >> 63), __builtin_bswap64(low << 1 ^ (high >> 63) * 0x87)};
    }

    /// Cipher block chaining, of which only the last block is kept.
    void chain(Words& state, ByteView blocks) const {
        AdvancedProcessBlocks(bytes_of(state).data(), blocks.data(), bytes_of(state).data(), blocks.size(),
                              BT_XorInput | BT_DontIncrementInOutPointers);
    }

    /// Pads the end of a message, which has `length` bytes and room for a block more, and adds the subkey to its last
    /// block. Returns the new length.
    std::size_t pad(std::span<std::uint64_t> words, std::size_t length) const {
        const bool is_whole = length > 0 && length % size == 0;
        constexpr Words padding{0x80, 0};
        std::memcpy(reinterpret_cast<std::uint8_t*>(words.data()) + length, &padding, sizeof padding);
        const std::size_t last = (length - is_whole) / size;
        const Words& subkey = is_whole ? whole_subkey : padded_subkey;
        words[2 * last] ^= subkey[0];
        words[2 * last + 1] ^= subkey[1];
        return (last + 1) * size;
    }

    Words whole_subkey{}, padded_subkey{};
};

Mac::Mac(const Key& key) : cipher_(std::make_shared<Cipher>()) {
    cipher_->SetKey(key.data(), key.size());
    Cipher::Words blank{};
    cipher_->ProcessBlock(bytes_of(blank).data());
    cipher_->whole_subkey = Cipher::doubled(blank);
    cipher_->padded_subkey = Cipher::doubled(cipher_->whole_subkey);
}

void Mac::compute(std::initializer_list<std::uint64_t> numbers, ByteView bytes, ByteSpan result) const {
    constexpr std::size_t room = 8 * Cipher::size;
    std::array<std::uint64_t, (room + Cipher::size) / sizeof(std::uint64_t)> words; // With a block for the padding
    const ByteSpan text = bytes_of(words);
    Cipher::Words state{};

    std::size_t length = 0;
    for (const std::uint64_t number : numbers) {
        if (length == room)
            cipher_->chain(state, text.first(std::exchange(length, 0)));
        words[length / sizeof number] = number;
        length += sizeof number;
    }
    if (length + bytes.size() > room) { // All but the last block is chained, most of it where it lies.
        const std::size_t head = room - length, body = (bytes.size() - head - 1) / Cipher::size * Cipher::size;
        copy_bytes(bytes.first(head), text.subspan(length).data());
        cipher_->chain(state, text.first(room));
        if (body > 0)
            cipher_->chain(state, bytes.subspan(head, body));
        bytes = bytes.subspan(head + body);
        length = 0;
    }
    copy_bytes(bytes, text.subspan(length).data());
    length += bytes.size();

    cipher_->chain(state, text.first(cipher_->pad(words, length)));
    std::memcpy(result.data(), &state, result.size());
}

void Mac::Batch::add(std::initializer_list<std::uint64_t> numbers, const Block& block, std::uint64_t& result) {
    if (count_ == lanes)
        finish();
    Message& message = messages_[count_++];
    std::size_t words = 0;
    for (const std::uint64_t number : numbers)
        message.words.at(words++) = number;
    std::memcpy(&message.words[words], &block, sizeof block);
    length_ = mac_.cipher_->pad(message.words, words * sizeof(std::uint64_t) + sizeof block);
    message.result = &result;
}

void Mac::Batch::finish() {
    const Cipher& cipher = *mac_.cipher_;
    const std::span messages = std::span(messages_).first(std::exchange(count_, 0));
    if (messages.size() == 1) {
        Cipher::Words state{};
        cipher.chain(state, bytes_of(messages[0].words).first(length_));
        *messages[0].result = state[0];
    } else if (!messages.empty()) {
        std::array<Cipher::Words, lanes> states{}, inputs;
        for (std::size_t offset = 0; offset < length_; offset += Cipher::size) {
            for (std::size_t lane = 0; lane < messages.size(); ++lane)
                std::memcpy(&inputs[lane], &bytes_of(messages[lane].words)[offset], Cipher::size);
            cipher.AdvancedProcessBlocks(bytes_of(states).data(), bytes_of(inputs).data(), bytes_of(states).data(),
                                         messages.size() * Cipher::size,
                                         Cipher::BT_XorInput | Cipher::BT_AllowParallel);
        }
        for (std::size_t lane = 0; lane < messages.size(); ++lane)
            *messages[lane].result = states[lane][0];
    }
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
