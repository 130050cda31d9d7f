#pragma once

#include "models/cpu/arithmetic.hpp"

#include <array>
#include <utility>

/// What the instructions of Zkne, Zknd and Zknh compute. An AES state lies in two registers, two columns to each.
namespace coffer::cpu::alu {
namespace aes {

/// FIPS 197, 4.2
constexpr std::uint8_t times(std::uint8_t a, unsigned b) {
    std::uint8_t product = 0;
    for (; b != 0; b >>= 1, a = a << 1 ^ (a >> 7) * 0x1b)
        product ^= (b & 1) * a;
    return product;
}

/// One direction of the cipher, as tables by a byte of the state.
struct Direction {
    unsigned shift; ///< Row r moves left by r times this
    std::array<std::uint32_t, 256> substituted{};
    std::array<std::uint32_t, 256> mixed{}; ///< The column that the substituted byte gives, if it is in row 0
};

constexpr Direction tabulate(bool inverse) {
    Direction direction{inverse ? 3U : 1U};
    const auto matrix = inverse ? std::array{14U, 9U, 13U, 11U} : std::array{2U, 1U, 1U, 3U};
    const auto enter = [&](std::uint8_t byte, std::uint8_t reciprocal) {
        std::uint8_t image = 0x63; // 5.1.1
        for (int turn = 0; turn < 5; ++turn)
            image ^= std::rotl(reciprocal, turn);
        const std::uint8_t from = inverse ? image : byte, to = inverse ? byte : image;
        direction.substituted[from] = to;
        for (unsigned row = 0; row < 4; ++row)
            direction.mixed[from] |= std::uint32_t{times(to, matrix[row])} << 8 * row;
    };
    // The powers of 3 are all the other bytes, and 0xf6 is its reciprocal.
    enter(0, 0);
    for (unsigned count = 0, power = 1, reciprocal = 1; count < 255; ++count) {
        enter(power, reciprocal);
        power = times(power, 3);
        reciprocal = times(reciprocal, 0xf6);
    }
    return direction;
}

inline constexpr Direction forward = tabulate(false), inverse = tabulate(true);

/// Looks up each byte of the first two columns, after shifting the rows. The fold leaves no loop for the host to run.
template <unsigned shift>
constexpr Value look_up(const std::array<std::uint32_t, 256>& table, Value low, Value high) {
    const auto term = [&](unsigned column, unsigned row) {
        const unsigned from = (column + shift * row) % 4 * 4 + row;
        const std::uint8_t byte = (from < 8 ? low : high) >> from % 8 * 8;
        return std::rotl(table[byte], static_cast<int>(8 * row));
    };
    return [&]<unsigned... row>(std::integer_sequence<unsigned, row...>) {
        return Value{(term(1, row) ^ ...)} << 32 | (term(0, row) ^ ...);
    }
    (std::make_integer_sequence<unsigned, 4>{});
}

} // namespace aes

template <const aes::Direction& direction>
constexpr Value aes_middle_round(Value a, Value b) {
    return aes::look_up<direction.shift>(direction.mixed, a, b);
}
template <const aes::Direction& direction>
constexpr Value aes_last_round(Value a, Value b) {
    return aes::look_up<direction.shift>(direction.substituted, a, b);
}
constexpr Value aes_inverse_mix(Value a) {
    return aes::look_up<0>(aes::inverse.mixed, aes::look_up<0>(aes::forward.substituted, a, 0), 0);
}
/// Round 10 stands for the step of AES-256 that neither rotates nor adds a constant.
constexpr Value aes_key_first(Value a, Value round) {
    const std::uint32_t last = a >> 32;
    const Value column = round == 10 ? last : std::rotr(last, 8);
    const std::uint32_t constant = round == 10 ? 0 : aes::times(1, 1U << round);
    const Value result = low_word(aes::look_up<0>(aes::forward.substituted, column, 0)) ^ constant;
    return result << 32 | result;
}
constexpr Value aes_key_second(Value a, Value b) {
    const Value first = low_word(a >> 32 ^ b);
    return (first ^ b >> 32) << 32 | first;
}

/// FIPS 180-4, 4.1.2 and 4.1.3
template <typename Word, int first, int second, int third>
constexpr Value sha_sum(Value a) {
    const auto x = static_cast<Word>(a);
    return sign_extend(std::rotr(x, first) ^ std::rotr(x, second) ^ std::rotr(x, third), 8 * sizeof x);
}
template <typename Word, int first, int second, int third>
constexpr Value sha_sigma(Value a) {
    const auto x = static_cast<Word>(a);
    return sign_extend(std::rotr(x, first) ^ std::rotr(x, second) ^ x >> third, 8 * sizeof x);
}

} // namespace coffer::cpu::alu
