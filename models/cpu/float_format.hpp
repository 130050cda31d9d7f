#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>

/// IEEE 754 binary formats and rounding, in integers: no result here depends on the host's floating-point unit.
namespace coffer::cpu::fp {

using Wide = unsigned __int128;

/// Numbered as in frm.
enum class Rounding : std::uint8_t { nearest_even, toward_zero, down, up, nearest_away };

/// The bits of fflags.
enum Flag : std::uint8_t { inexact = 1, underflow = 2, overflow = 4, divide_by_zero = 8, invalid = 16 };

/// How one operation rounds, and the flags that it has raised.
struct Context {
    Rounding rounding;
    std::uint8_t flags = 0;
};

constexpr int width_of(Wide value) {
    const auto high = static_cast<std::uint64_t>(value >> 64);
    return high != 0 ? 128 - std::countl_zero(high) : 64 - std::countl_zero(static_cast<std::uint64_t>(value));
}

/// Left if `count` is negative. The lowest bit is *sticky*: it is set if any bit was lost, which is all that rounding
/// needs to know of them.
constexpr Wide shift_right(Wide value, int count) {
    if (count <= 0)
        return value << -count;
    const Wide kept = count < 128 ? value >> count : 0;
    return kept | (kept == 0 ? value != 0 : kept << count != value);
}

/// A finite number, significand x 2^exponent, of unbounded range.
struct Real {
    bool negative;
    int exponent;
    Wide significand;

    /// The same number with a significand of `width` bits, which must be no fewer than it has.
    constexpr Real widened(int width) const {
        const int count = width - width_of(significand);
        return {negative, exponent - count, significand << count};
    }

    struct Multiple {
        Wide count;
        bool exact;
    };

    /// The magnitude, rounded to a multiple of 2^unit.
    constexpr Multiple in_units_of(int unit, Rounding rounding) const {
        constexpr unsigned half = 2;
        const Wide quarters = shift_right(significand, unit - exponent - 2);
        const Wide whole = quarters >> 2;
        const unsigned rest = quarters & 3;
        bool away = false;
        if (rounding == Rounding::nearest_even)
            away = rest + (whole & 1) > half;
        else if (rounding == Rounding::nearest_away)
            away = rest >= half;
        else if (rounding == (negative ? Rounding::down : Rounding::up))
            away = rest != 0;
        return {whole + away, rest == 0};
    }
};

/// An encoding. `precision` counts the hidden bit.
template <typename Unsigned, int significand_bits>
struct Float {
    using Bits = Unsigned;
    static constexpr int precision = significand_bits;
    static constexpr int width = std::numeric_limits<Bits>::digits;
    static constexpr Bits sign_bit = Bits{1} << (width - 1);
    static constexpr Bits hidden_bit = Bits{1} << (precision - 1);
    static constexpr Bits quiet_bit = hidden_bit >> 1;
    static constexpr Bits infinite = sign_bit - hidden_bit;
    /// The exponent of the smallest subnormal number.
    static constexpr int least_unit = 3 - (1 << (width - precision - 1)) - precision;

    Bits bits;

    static constexpr Float with_sign(bool negative, Bits magnitude) { return {(negative ? sign_bit : 0) | magnitude}; }
    static constexpr Float canonical_nan() { return {infinite | quiet_bit}; }

    constexpr bool negative() const { return (bits & sign_bit) != 0; }
    constexpr Bits magnitude() const { return bits & ~sign_bit; }
    constexpr bool is_zero() const { return magnitude() == 0; }
    constexpr bool is_infinite() const { return magnitude() == infinite; }
    constexpr bool is_nan() const { return magnitude() > infinite; }
    constexpr bool is_signalling() const { return is_nan() && (bits & quiet_bit) == 0; }

    /// Of a finite number.
    constexpr Real real() const {
        const Bits binades = std::max<Bits>(magnitude() / hidden_bit, 1) - 1;
        return {negative(), least_unit + static_cast<int>(binades), magnitude() - binades * hidden_bit};
    }

    static constexpr Float rounded(Context& context, const Real& real) {
        if (real.significand == 0)
            return with_sign(real.negative, 0);
        const int unbounded_unit = real.exponent + width_of(real.significand) - precision;
        const int unit = std::max(unbounded_unit, least_unit);
        const auto [count, exact] = real.in_units_of(unit, context.rounding);
        // The hidden bit adds one to the exponent field, and so does a carry out of the significand.
        const Wide encoded = static_cast<Wide>(unit - least_unit) * hidden_bit + count;
        if (encoded >= infinite) {
            context.flags |= overflow | inexact;
            const bool stays_finite = context.rounding == Rounding::toward_zero ||
                                      context.rounding == (real.negative ? Rounding::up : Rounding::down);
            return with_sign(real.negative, stays_finite ? infinite - 1 : infinite);
        }
        if (!exact) {
            // RISC-V detects tininess after rounding, as if the exponent had no lower bound.
            const bool tiny =
                unit != unbounded_unit &&
                unbounded_unit + width_of(real.in_units_of(unbounded_unit, context.rounding).count) - precision < unit;
            context.flags |= inexact | (tiny ? underflow : 0);
        }
        return with_sign(real.negative, static_cast<Bits>(encoded));
    }
};

using Single = Float<std::uint32_t, 24>;
using Double = Float<std::uint64_t, 53>;

} // namespace coffer::cpu::fp
