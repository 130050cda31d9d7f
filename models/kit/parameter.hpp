#pragma once

#include "models/kit/error.hpp"
#include "models/kit/registry.hpp"
#include "models/kit/units.hpp"

namespace coffer::kit {

template <typename T>
struct Range {
    T least;
    T most;
};

/// A constant of a model, which takes its value from the settings as the model is built.
/// T is a type that `parse` reads; a setting that is malformed or out of range is an InputError.
template <typename T>
class Param {
public:
    Param(const Scope& scope, std::string_view name, T default_value, Range<T> range, std::string_view help,
          Shapes shapes = Shapes::behaviour);

    const T& operator*() const { return value_; }
    const T* operator->() const { return &value_; }

protected:
    T value_;
};

using Number = Param<std::uint64_t>;

/// A time that its model reads at each use, and works nothing out from beforehand. So it may be changed while the
/// machine runs, and the points of a sweep over it can share one warm-up.
class Delay : public Param<Time> {
public:
    Delay(const Scope& scope, std::string_view name, Time default_value, Range<Time> range, std::string_view help);
    Delay(const Delay&) = delete;
    Delay& operator=(const Delay&) = delete;
};

class Flag : public Param<bool> {
public:
    Flag(const Scope& scope, std::string_view name, bool default_value, std::string_view help)
        : Param(scope, name, default_value, {false, true}, help) {}
};

/// Returns the index among `words` of the parameter's value.
std::size_t declare_choice(const Scope& scope, std::string_view name, std::size_t default_value,
                           const std::vector<std::string_view>& words, std::string_view help, Shapes shapes);

/// A parameter that is one of a few words, listed in the order of the enumerators.
template <typename Enum>
class Choice {
public:
    Choice(const Scope& scope, std::string_view name, Enum default_value, const std::vector<std::string_view>& words,
           std::string_view help, Shapes shapes = Shapes::behaviour)
        : value_(static_cast<Enum>(
              declare_choice(scope, name, static_cast<std::size_t>(default_value), words, help, shapes))) {}

    Enum operator*() const { return value_; }

private:
    Enum value_;
};

} // namespace coffer::kit
