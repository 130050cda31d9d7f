#pragma once

#include "models/cpu/bits.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

/// What instructions compute. One function serves the register, immediate, branch and atomic forms of an operation.
namespace coffer::cpu::alu {

using Value = std::uint64_t;
using Function = Value (*)(Value, Value);

constexpr std::int64_t as_signed(Value a) {
    return static_cast<std::int64_t>(a);
}
constexpr std::uint32_t low_word(Value a) {
    return static_cast<std::uint32_t>(a);
}
constexpr Value word(Value a) {
    return sign_extend(a, 32);
}

/// A function of one operand, in the form of those that have two.
template <Value (*function)(Value)>
constexpr Value of_first(Value a, Value /*b*/) {
    return function(a);
}

// Base integer set
constexpr Value add(Value a, Value b) {
    return a + b;
}
constexpr Value sub(Value a, Value b) {
    return a - b;
}
constexpr Value bit_and(Value a, Value b) {
    return a & b;
}
constexpr Value bit_or(Value a, Value b) {
    return a | b;
}
constexpr Value bit_xor(Value a, Value b) {
    return a ^ b;
}
constexpr Value sll(Value a, Value b) {
    return a << (b & 63);
}
constexpr Value srl(Value a, Value b) {
    return a >> (b & 63);
}
constexpr Value sra(Value a, Value b) {
    return as_signed(a) >> (b & 63);
}
constexpr Value addw(Value a, Value b) {
    return word(a + b);
}
constexpr Value subw(Value a, Value b) {
    return word(a - b);
}
constexpr Value sllw(Value a, Value b) {
    return word(a << (b & 31));
}
constexpr Value srlw(Value a, Value b) {
    return word(low_word(a) >> (b & 31));
}
constexpr Value sraw(Value a, Value b) {
    return sra(word(a), b & 31);
}
constexpr Value eq(Value a, Value b) {
    return a == b;
}
constexpr Value ne(Value a, Value b) {
    return a != b;
}
constexpr Value lt(Value a, Value b) {
    return as_signed(a) < as_signed(b);
}
constexpr Value ge(Value a, Value b) {
    return as_signed(a) >= as_signed(b);
}
constexpr Value ltu(Value a, Value b) {
    return a < b;
}
constexpr Value geu(Value a, Value b) {
    return a >= b;
}
constexpr Value replace(Value /*a*/, Value b) {
    return b;
}

// M. Division never traps, so the host must not be given a zero divisor or the one quotient that overflows.
constexpr Value mul(Value a, Value b) {
    return a * b;
}
constexpr Value mulh(Value a, Value b) {
    return __int128_t{as_signed(a)} * as_signed(b) >> 64;
}
constexpr Value mulhsu(Value a, Value b) {
    return __int128_t{as_signed(a)} * b >> 64;
}
constexpr Value mulhu(Value a, Value b) {
    return __uint128_t{a} * b >> 64;
}
constexpr Value divu(Value a, Value b) {
    return b == 0 ? ~Value{0} : a / b;
}
constexpr Value remu(Value a, Value b) {
    return b == 0 ? a : a % b;
}
constexpr Value div(Value a, Value b) {
    if (b == 0)
        return ~Value{0};
    return as_signed(b) == -1 ? -a : as_signed(a) / as_signed(b);
}
constexpr Value rem(Value a, Value b) {
    return a - div(a, b) * b;
}
constexpr Value mulw(Value a, Value b) {
    return word(a * b);
}
constexpr Value divw(Value a, Value b) {
    return word(div(word(a), word(b)));
}
constexpr Value remw(Value a, Value b) {
    return word(rem(word(a), word(b)));
}
constexpr Value divuw(Value a, Value b) {
    return word(divu(low_word(a), low_word(b)));
}
constexpr Value remuw(Value a, Value b) {
    return word(remu(low_word(a), low_word(b)));
}

// Zba
template <unsigned shift>
constexpr Value shift_add(Value a, Value b) {
    return (a << shift) + b;
}
template <unsigned shift>
constexpr Value shift_add_uw(Value a, Value b) {
    return shift_add<shift>(low_word(a), b);
}
constexpr Value sll_uw(Value a, Value b) {
    return sll(low_word(a), b);
}

// Zbb
constexpr Value andn(Value a, Value b) {
    return a & ~b;
}
constexpr Value orn(Value a, Value b) {
    return a | ~b;
}
constexpr Value xnor(Value a, Value b) {
    return ~(a ^ b);
}
constexpr Value min(Value a, Value b) {
    return std::min(as_signed(a), as_signed(b));
}
constexpr Value max(Value a, Value b) {
    return std::max(as_signed(a), as_signed(b));
}
constexpr Value minu(Value a, Value b) {
    return std::min(a, b);
}
constexpr Value maxu(Value a, Value b) {
    return std::max(a, b);
}
constexpr Value rol(Value a, Value b) {
    return std::rotl(a, static_cast<int>(b & 63));
}
constexpr Value ror(Value a, Value b) {
    return std::rotr(a, static_cast<int>(b & 63));
}
constexpr Value rolw(Value a, Value b) {
    return word(std::rotl(low_word(a), static_cast<int>(b & 31)));
}
constexpr Value rorw(Value a, Value b) {
    return word(std::rotr(low_word(a), static_cast<int>(b & 31)));
}
constexpr Value clz(Value a) {
    return std::countl_zero(a);
}
constexpr Value ctz(Value a) {
    return std::countr_zero(a);
}
constexpr Value cpop(Value a) {
    return std::popcount(a);
}
constexpr Value clzw(Value a) {
    return std::countl_zero(low_word(a));
}
constexpr Value ctzw(Value a) {
    return std::countr_zero(low_word(a));
}
constexpr Value cpopw(Value a) {
    return std::popcount(low_word(a));
}
constexpr Value sext_b(Value a) {
    return sign_extend(a, 8);
}
constexpr Value sext_h(Value a) {
    return sign_extend(a, 16);
}
constexpr Value zext_h(Value a) {
    return a & 0xffff;
}
constexpr Value rev8(Value a) {
    return __builtin_bswap64(a);
}
constexpr Value orc_b(Value a) {
    // Adding 0x7f carries into a byte's top bit unless its other seven are zero.
    constexpr Value low_seven = 0x7f7f7f7f7f7f7f7f;
    const Value top_bits = (((a & low_seven) + low_seven) | a) & ~low_seven;
    return (top_bits >> 7) * 0xff;
}

} // namespace coffer::cpu::alu
