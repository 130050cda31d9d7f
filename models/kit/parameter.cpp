#include "models/kit/parameter.hpp"

#include "models/kit/bytes_parameter.hpp"

#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace coffer::kit {
namespace {

const std::string* setting_of(const Scope& scope, const std::string& name) {
    const auto found = scope.registry().settings.find(name);
    return found == scope.registry().settings.end() ? nullptr : &found->second;
}

std::string full_name(const Scope& scope, std::string_view name) {
    std::string full = scope.qualified(name);
    for (const auto& [instance, first] : scope.registry().instances)
        if (full.starts_with(instance))
            return full.replace(0, instance.size(), first);
    return full;
}

void record(const Scope& scope, std::string_view name, ParameterInfo parameter) {
    if (parameter.name == scope.qualified(name))
        scope.registry().parameters.push_back(std::move(parameter));
}

template <typename T>
std::string limits_of(Range<T> range) {
    return fmt::format("{} {} {}", to_text(range.least), std::is_same_v<T, bool> ? "or" : "to", to_text(range.most));
}

template <typename T>
T parse_within(const std::string& name, const std::string& text, Range<T> range) {
    T value;
    try {
        value = parse<T>(text);
    } catch (const InputError& error) {
        throw InputError("{}: {}", name, error.what());
    }
    if (value < range.least || value > range.most)
        throw InputError("{}: {} is out of range; use {}", name, text, limits_of(range));
    return value;
}

} // namespace

template <typename T>
Param<T>::Param(const Scope& scope, std::string_view name, T default_value, Range<T> range, std::string_view help,
                Shapes shapes)
    : value_(default_value) {
    const std::string full = full_name(scope, name);
    if (const std::string* text = setting_of(scope, full))
        value_ = parse_within(full, *text, range);
    record(scope, name, {full, to_text(value_), limits_of(range), std::string(help), shapes});
}

template class Param<Bytes>;
template class Param<Time>;
template class Param<Hertz>;
template class Param<std::uint64_t>;
template class Param<double>;
template class Param<bool>;

Delay::Delay(const Scope& scope, std::string_view name, Time default_value, Range<Time> range, std::string_view help)
    : Param(scope, name, default_value, range, help) {
    Registry& registry = scope.registry();
    const std::string full = full_name(scope, name);
    registry.delays.emplace(full, [this, &registry, full, range] {
        value_ = parse_within(full, registry.settings.at(full), range);
        std::ranges::find(registry.parameters, full, &ParameterInfo::name)->value = to_text(value_);
    });
}

std::size_t declare_choice(const Scope& scope, std::string_view name, std::size_t default_value,
                           const std::vector<std::string_view>& words, std::string_view help, Shapes shapes) {
    const std::string full = full_name(scope, name);
    const std::string choices = fmt::format("{}", fmt::join(words, ", "));
    std::size_t chosen = default_value;
    if (const std::string* text = setting_of(scope, full)) {
        chosen = std::ranges::find_if(words, [&](auto word) { return boost::iequals(word, *text); }) - words.begin();
        if (chosen == words.size())
            throw InputError("{}: '{}' is not a choice; use one of {}", full, *text, choices);
    }
    record(scope, name, {full, std::string(words[chosen]), choices, std::string(help), shapes});
    return chosen;
}

std::vector<std::uint8_t> declare_bytes(const Scope& scope, std::string_view name, std::size_t count,
                                        std::string_view help) {
    const std::string full = full_name(scope, name), range = fmt::format("none, or {} hexadecimal digits", 2 * count);
    std::vector<std::uint8_t> bytes;
    if (const std::string* text = setting_of(scope, full); text != nullptr && !boost::iequals(*text, "none")) {
        if (text->size() != 2 * count || text->find_first_not_of("0123456789abcdefABCDEF") != std::string::npos)
            throw InputError("{}: '{}' is no key; use {}", full, *text, range);
        boost::algorithm::unhex(*text, std::back_inserter(bytes));
    }
    record(scope, name,
           {full, bytes.empty() ? "none" : fmt::format("{:02x}", fmt::join(bytes, "")), range, std::string(help)});
    return bytes;
}

} // namespace coffer::kit
