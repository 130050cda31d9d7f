#pragma once

#include <fmt/core.h>

#include <stdexcept>

namespace coffer::kit {

/// An exception whose message is formatted in place.
class Error : public std::runtime_error {
public:
    template <typename... Args>
    explicit Error(fmt::format_string<Args...> format, Args&&... args)
        : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// The user's mistake: a bad option, file, setting or script. The message names the place, the value and the remedy.
class InputError : public Error {
public:
    using Error::Error;
};

/// The simulated machine did not do what was asked or expected of it.
class Failure : public Error {
public:
    using Error::Error;
};

} // namespace coffer::kit
