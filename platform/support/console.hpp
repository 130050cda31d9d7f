#pragma once

#include <fmt/core.h>

#include <cstdio>

namespace coffer::support {

// Unlike fmt::print, these do not throw. Results must be kept though the terminal or the pipe has gone.

template <typename... Arguments>
void say_to(std::FILE* stream, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    const std::string text = fmt::format(format, std::forward<Arguments>(arguments)...);
    std::fwrite(text.data(), 1, text.size(), stream);
    std::fflush(stream);
}

template <typename... Arguments>
void say(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    say_to(stdout, format, std::forward<Arguments>(arguments)...);
}

} // namespace coffer::support
