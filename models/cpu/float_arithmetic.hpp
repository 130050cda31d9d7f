#pragma once

#include "models/cpu/float_format.hpp"

#include <utility>

/// What the instructions of F and D compute. The types of a function's operands and result say which register file
/// each is in (float_unit.hpp).
namespace coffer::cpu::fp {

/// Holds the product of two significands with bits to spare below it, and leaves room for a carry.
constexpr int working_width = 126;

/// Whether any operand is a NaN. A signalling one is an invalid operation.
template <typename... F>
constexpr bool any_nan(Context& context, F... operands) {
    if ((operands.is_signalling() || ...))
        context.flags |= invalid;
    return (operands.is_nan() || ...);
}

template <typename F>
constexpr F invalid_operation(Context& context) {
    context.flags |= invalid;
    return F::canonical_nan();
}

/// Exact, or with a sticky bit: bits are lost only when the terms are so far apart that few can cancel.
constexpr Real sum(Real a, Real b, Rounding rounding) {
    if ((a.significand == 0) != (b.significand == 0))
        return a.significand == 0 ? b : a;
    a = a.widened(working_width);
    b = b.widened(working_width);
    if (a.exponent < b.exponent || (a.exponent == b.exponent && a.significand < b.significand))
        std::swap(a, b);
    const Wide aligned = shift_right(b.significand, a.exponent - b.exponent);
    if (a.negative == b.negative)
        return {a.negative, a.exponent, a.significand + aligned};
    return {a.significand == aligned ? rounding == Rounding::down : a.negative, a.exponent, a.significand - aligned};
}

constexpr Real product(const Real& a, const Real& b) {
    return {a.negative != b.negative, a.exponent + b.exponent, a.significand * b.significand};
}

template <typename F>
constexpr F negated(F a) {
    return {a.bits ^ F::sign_bit};
}

template <typename F>
constexpr bool is_zero_times_infinity(F a, F b) {
    return (a.is_zero() && b.is_infinite()) || (a.is_infinite() && b.is_zero());
}

// Arithmetic
template <typename F>
constexpr F add(Context& context, F a, F b) {
    if (any_nan(context, a, b))
        return F::canonical_nan();
    if (a.is_infinite())
        return b.bits == negated(a).bits ? invalid_operation<F>(context) : a;
    return b.is_infinite() ? b : F::rounded(context, sum(a.real(), b.real(), context.rounding));
}

template <typename F>
constexpr F subtract(Context& context, F a, F b) {
    return add(context, a, negated(b));
}

template <typename F>
constexpr F multiply(Context& context, F a, F b) {
    if (any_nan(context, a, b))
        return F::canonical_nan();
    if (is_zero_times_infinity(a, b))
        return invalid_operation<F>(context);
    if (a.is_infinite() || b.is_infinite())
        return F::with_sign(a.negative() != b.negative(), F::infinite);
    return F::rounded(context, product(a.real(), b.real()));
}

template <typename F, bool negate_product, bool negate_addend>
constexpr F multiply_add(Context& context, F a, F b, F c) {
    a = negate_product ? negated(a) : a;
    c = negate_addend ? negated(c) : c;
    if (is_zero_times_infinity(a, b)) // Even if the addend is a quiet NaN
        return invalid_operation<F>(context);
    if (any_nan(context, a, b, c))
        return F::canonical_nan();
    if (a.is_infinite() || b.is_infinite())
        return add(context, multiply(context, a, b), c);
    return c.is_infinite() ? c : F::rounded(context, sum(product(a.real(), b.real()), c.real(), context.rounding));
}

template <typename F>
constexpr F divide(Context& context, F a, F b) {
    const bool negative = a.negative() != b.negative();
    if (any_nan(context, a, b))
        return F::canonical_nan();
    if ((a.is_zero() && b.is_zero()) || (a.is_infinite() && b.is_infinite()))
        return invalid_operation<F>(context);
    if (a.is_infinite() || b.is_infinite())
        return F::with_sign(negative, a.is_infinite() ? F::infinite : 0);
    const Real dividend = a.real().widened(working_width);
    const Real divisor = b.real();
    if (divisor.significand == 0) {
        context.flags |= divide_by_zero;
        return F::with_sign(negative, F::infinite);
    }
    const Wide quotient = dividend.significand / divisor.significand;
    const bool sticky = quotient * divisor.significand != dividend.significand;
    return F::rounded(context, {negative, dividend.exponent - divisor.exponent, quotient | sticky});
}

template <typename F>
constexpr F square_root(Context& context, F a) {
    if (any_nan(context, a))
        return F::canonical_nan();
    if (a.is_zero() || a.bits == F::infinite)
        return a;
    if (a.negative())
        return invalid_operation<F>(context);
    constexpr int root_width = F::precision + 2;
    Real square = a.real().widened(2 * root_width - 1);
    if (square.exponent % 2 != 0)
        square = square.widened(2 * root_width);
    // From above, Newton's iteration falls until it reaches the root's integer part.
    Wide root = Wide{1} << root_width;
    while (root * root > square.significand)
        root = (root + square.significand / root) / 2;
    return F::rounded(context, {false, square.exponent / 2, root | (root * root != square.significand)});
}

// Comparisons
/// Orders numbers as integers, with the two zeros equal.
template <typename F>
constexpr std::int64_t rank_of(F a) {
    const auto magnitude = static_cast<std::int64_t>(a.magnitude());
    return a.negative() ? -magnitude : magnitude;
}

template <typename F>
constexpr std::int64_t equal(Context& context, F a, F b) {
    return !any_nan(context, a, b) && rank_of(a) == rank_of(b);
}

/// Unlike equality, an order is invalid for a quiet NaN too.
template <typename F, typename Order>
constexpr std::int64_t ordered(Context& context, F a, F b) {
    if (!a.is_nan() && !b.is_nan())
        return Order{}(rank_of(a), rank_of(b));
    context.flags |= invalid;
    return 0;
}

/// IEEE 754's minimumNumber and maximumNumber, for which -0 is less than +0.
template <typename F, bool greatest>
constexpr F extreme(Context& context, F a, F b) {
    if (any_nan(context, a, b))
        return a.is_nan() ? (b.is_nan() ? F::canonical_nan() : b) : a;
    const bool less = a.negative() != b.negative() ? a.negative() : rank_of(a) < rank_of(b);
    return less == greatest ? b : a;
}

template <typename F>
constexpr std::int64_t classify(Context& /*context*/, F a) {
    if (a.is_nan())
        return a.is_signalling() ? 1 << 8 : 1 << 9;
    const int size = !a.is_zero() + (a.magnitude() >= F::hidden_bit) + a.is_infinite();
    return 1 << (a.negative() ? 3 - size : 4 + size);
}

// Conversions
template <typename To, typename From>
constexpr To convert(Context& context, From a) {
    if (any_nan(context, a))
        return To::canonical_nan();
    return a.is_infinite() ? To::with_sign(a.negative(), To::infinite) : To::rounded(context, a.real());
}

template <typename F, typename Integer>
constexpr F from_integer(Context& context, Integer a) {
    const bool negative = std::cmp_less(a, 0);
    const auto bits = static_cast<std::uint64_t>(a);
    return F::rounded(context, {negative, 0, negative ? -bits : bits});
}

/// What is out of range gives the nearest limit, and a NaN the upper one.
template <typename Integer, typename F>
constexpr Integer to_integer(Context& context, F a) {
    using Limits = std::numeric_limits<Integer>;
    const bool negative = a.negative() && !a.is_nan();
    const Real real = a.real();
    if (real.exponent < 64) { // Which also leaves out infinities and NaNs
        const auto [count, exact] = real.in_units_of(0, context.rounding);
        if (count <= (negative ? -static_cast<Wide>(Limits::min()) : Limits::max())) {
            context.flags |= exact ? 0 : inexact;
            return static_cast<Integer>(negative ? -count : count);
        }
    }
    context.flags |= invalid;
    return negative ? Limits::min() : Limits::max();
}

// Moves, which raise no flags and keep a NaN's payload
enum class Sign { copied, opposite, multiplied };

template <typename F, Sign sign>
constexpr F inject_sign(Context& /*context*/, F a, F b) {
    const bool flip = sign == Sign::multiplied ? a.negative() : sign == Sign::opposite;
    return F::with_sign(b.negative() != flip, a.magnitude());
}

template <typename F>
constexpr F from_bits(Context& /*context*/, typename F::Bits bits) {
    return {bits};
}

/// Takes the whole register, so that a single's box is not checked.
template <typename F>
constexpr typename F::Bits to_bits(Context& /*context*/, Double a) {
    return static_cast<typename F::Bits>(a.bits);
}

} // namespace coffer::cpu::fp
