#pragma once

#include "models/kit/error.hpp"
#include "models/kit/units.hpp"

#include <cmath>

namespace coffer::support {

/// How far a number may be from the one that is expected.
struct Tolerance {
    double amount;
    bool is_share;

    /// "0.5" or "2%". Throws InputError.
    static Tolerance parse(std::string_view text) {
        const bool is_share = text.ends_with('%');
        const auto amount = kit::parse<double>(text.substr(0, text.size() - (is_share ? 1 : 0)));
        if (!(amount >= 0))
            throw kit::InputError("'{}' is below zero; give an amount, or a share such as 2%", text);
        return {amount, is_share};
    }

    double around(double expected) const { return is_share ? std::abs(expected) * amount / 100 : amount; }
};

} // namespace coffer::support
