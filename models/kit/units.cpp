#include "models/kit/units.hpp"

#include "models/kit/error.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace coffer::kit {
namespace {

struct Unit {
    std::string_view name;
    std::uint64_t scale;
};

constexpr std::uint64_t kilo = 1000, mega = kilo * kilo, giga = mega * kilo, tera = giga * kilo;

// In each table, to_text takes the first unit that divides the value.
constexpr auto size_units = std::to_array<Unit>({{"TiB", 1ULL << 40},
                                                 {"TB", tera},
                                                 {"GiB", 1 << 30},
                                                 {"GB", giga},
                                                 {"MiB", 1 << 20},
                                                 {"MB", mega},
                                                 {"KiB", 1 << 10},
                                                 {"kB", kilo},
                                                 {"B", 1},
                                                 {"", 1},
                                                 {"T", 1ULL << 40},
                                                 {"G", 1 << 30},
                                                 {"M", 1 << 20},
                                                 {"K", 1 << 10}});
constexpr auto time_units = std::to_array<Unit>({{"s", tera},
                                                 {"ms", giga},
                                                 {"us", mega},
                                                 {"ns", kilo},
                                                 {"ps", 1},
                                                 {"\u00b5s", mega},
                                                 {"\u03bcs", mega},
                                                 {"min", 60 * tera},
                                                 {"h", 3600 * tera}});
constexpr auto frequency_units = std::to_array<Unit>({{"GHz", giga}, {"MHz", mega}, {"kHz", kilo}, {"Hz", 1}});

std::string_view trimmed(std::string_view text) {
    return boost::trim_copy(text);
}

std::uint64_t scaled(std::string_view text, std::span<const Unit> units, std::string_view example) {
    text = trimmed(text);
    long double number = 0; // A double would drop the last digits of a 63-bit count.
    const auto [rest, error] = std::from_chars(text.begin(), text.end(), number);
    if (error == std::errc{} && number >= 0) {
        const std::string_view suffix = trimmed({rest, text.end()});
        if (number == 0 && suffix.empty())
            return 0;
        for (const Unit& unit : units) {
            if (!boost::iequals(unit.name, suffix))
                continue;
            const long double value = std::round(number * unit.scale);
            if (value >= static_cast<long double>(std::numeric_limits<std::int64_t>::max()))
                throw InputError("'{}' is too large", text);
            return static_cast<std::uint64_t>(value);
        }
    }
    throw InputError("'{}' is not {}", text, example);
}

std::string with_unit(std::uint64_t value, std::span<const Unit> units) {
    for (const Unit& unit : units)
        if (value != 0 && value % unit.scale == 0)
            return fmt::format("{}{}", value / unit.scale, unit.name);
    return "0";
}

template <typename Number>
Number plain(std::string_view text, std::string_view example) {
    text = trimmed(text);
    Number number{};
    const auto [rest, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc{} || rest != text.end() || !std::isfinite(static_cast<double>(number)))
        throw InputError("'{}' is not {}", text, example);
    return number;
}

} // namespace

template <>
Bytes parse(std::string_view text) {
    return {scaled(text, size_units, "a size, such as 4096, 32KiB or 512GB")};
}

template <>
Time parse(std::string_view text) {
    return Time{scaled(text, time_units, "a time with its unit, such as 1720ns, 25us or 1.5ms")};
}

template <>
Hertz parse(std::string_view text) {
    return {scaled(text, frequency_units, "a frequency with its unit, such as 500MHz")};
}

template <>
std::uint64_t parse(std::string_view text) {
    return plain<std::uint64_t>(text, "a whole number, such as 4");
}

template <>
double parse(std::string_view text) {
    return plain<double>(text, "a number, such as 0.15");
}

template <>
bool parse(std::string_view text) {
    for (const auto& [yes, no] : {std::pair{"true", "false"}, {"yes", "no"}, {"on", "off"}, {"1", "0"}}) {
        if (boost::iequals(trimmed(text), yes))
            return true;
        if (boost::iequals(trimmed(text), no))
            return false;
    }
    throw InputError("'{}' is neither true nor false", text);
}

std::string to_text(Bytes value) {
    return with_unit(value.count, size_units);
}

std::string to_text(Time value) {
    return with_unit(static_cast<std::uint64_t>(value.count()), time_units);
}

std::string to_text(Hertz value) {
    return with_unit(value.count, frequency_units);
}

std::string to_text(std::uint64_t value) {
    return std::to_string(value);
}

std::string to_text(double value) {
    return fmt::format("{}", value);
}

std::string to_text(bool value) {
    return value ? "true" : "false";
}

} // namespace coffer::kit
