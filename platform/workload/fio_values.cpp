#include "platform/workload/fio_values.hpp"

#include "models/kit/error.hpp"
#include "platform/workload/workload.hpp"

#include <charconv>

namespace coffer::workload::fio {
namespace {

using kit::InputError;

/// Leaves room to add a few values, or to multiply one by a small factor in 128 bits.
constexpr std::uint64_t max_integer = std::uint64_t{1} << 60;

struct Number {
    std::uint64_t value;
    std::string suffix;
};

Number number_and_suffix(std::string_view text) {
    if (text.find('$') != text.npos || text.starts_with('('))
        throw InputError("variables and arithmetic are not expanded; write the value itself");
    const bool hex = begins_with(text, "0x");
    std::uint64_t value = 0;
    const auto [rest, error] = std::from_chars(text.begin() + (hex ? 2 : 0), text.end(), value, hex ? 16 : 10);
    if (error == std::errc::result_out_of_range)
        throw InputError("the number is too large; use a smaller one");
    if (error != std::errc{} || (rest != text.end() && *rest == '.'))
        throw InputError("{} is not a whole number; write one, with a smaller unit if need be", shown(text));
    return {value, lowered(trimmed({rest, text.end()}))};
}

} // namespace

std::uint64_t Amount::of(std::uint64_t whole) const {
    if (!percent)
        return value;
    return static_cast<std::uint64_t>(std::min<__uint128_t>(__uint128_t{whole} * value / 100, max_integer));
}

std::uint64_t integer(std::string_view text, Suffixes suffixes) {
    const Number number = number_and_suffix(text);
    std::string_view suffix = number.suffix;
    if (suffix.ends_with('b'))
        suffix.remove_suffix(1);
    __uint128_t value = number.value;
    if (!suffix.empty()) {
        const std::size_t power = std::string_view("kmgtp").find(suffix.front());
        if (power == std::string_view::npos || (suffix.size() > 1 && suffix.substr(1) != "i"))
            throw InputError("{} is not a suffix; use k, m, g, t or p", shown(number.suffix));
        for (std::size_t step = 0; step <= power; ++step)
            value *= suffix.size() == 1 ? suffixes.k : suffixes.ki;
    }
    if (value > max_integer)
        throw InputError("the number is too large; use a smaller one");
    return static_cast<std::uint64_t>(value);
}

std::uint64_t integer_within(std::string_view text, std::uint64_t least, std::uint64_t most) {
    const std::uint64_t value = integer(text);
    if (value < least || value > most)
        throw InputError("out of range; use {} to {}", least, most);
    return value;
}

Amount amount(std::string_view text, Suffixes suffixes) {
    const bool percent = text.ends_with('%');
    return {integer(text.substr(0, text.size() - (percent ? 1 : 0)), suffixes), percent};
}

Time duration(std::string_view text) {
    constexpr std::pair<std::string_view, Time> units[]{{"us usec", 1us}, {"ms msec", 1ms}, {"s sec", 1s},
                                                        {"m min", 1min},  {"h", 1h},        {"d", 24h}};
    const Number number = number_and_suffix(text);
    for (const auto& [names, unit] : units) {
        if (!is_one_of(number.suffix.empty() ? "s" : number.suffix, names))
            continue;
        if (number.value > static_cast<std::uint64_t>(max_duration / unit))
            throw InputError("over the limit of {} days; use a shorter time", max_duration / 24h);
        return static_cast<std::int64_t>(number.value) * unit;
    }
    throw InputError("{} is not a unit of time; use us, ms, s, m, h or d", shown(number.suffix));
}

bool flag(std::string_view text) {
    if (text.empty() || is_one_of(text, "1 true"))
        return true;
    if (is_one_of(text, "0 false"))
        return false;
    throw InputError("not a boolean; use 0 or 1");
}

Fields split(char separator, std::string_view text) {
    Fields parts;
    split_at(separator, text, parts);
    return parts;
}

std::vector<Weighted> weighted_list(std::string_view text, Suffixes suffixes) {
    std::vector<Weighted> list;
    double given = 0;
    unsigned blanks = 0;
    for (const std::string_view entry : split(':', text)) {
        const Fields parts = split('/', entry);
        if (parts.size() > 2)
            throw InputError("{} has too many parts; write value/percentage", shown(entry));
        const bool blank = parts.size() == 1 || parts[1].empty();
        const double percent = blank ? 0 : static_cast<double>(integer_within(parts[1], 0, 100));
        list.push_back({integer(parts[0], suffixes), percent});
        given += percent;
        // To fio, a percentage of zero is a blank too.
        blanks += percent == 0 ? 1 : 0;
    }
    if (given > 100 || (given < 100 && blanks == 0))
        throw InputError("the percentages come to {}; make them 100", given);
    for (Weighted& entry : list)
        if (entry.percent == 0)
            entry.percent = (100 - given) / blanks;
    return list;
}

PerDirection<std::string_view> per_direction(std::string_view text) {
    const Fields parts = split(',', text);
    if (text.empty() || parts.size() > 3)
        throw InputError("give one to three values, for reads, writes and trims");
    return {parts[0], parts[std::min<std::size_t>(1, parts.size() - 1)], parts.back()};
}

} // namespace coffer::workload::fio
