#pragma once

#include "models/kit/registry.hpp"

#include <boost/locale/encoding_utf.hpp>
#include <fmt/core.h>

#include <string>

namespace coffer::report {

/// A script's strings may hold any bytes, and a file of results only UTF-8.
inline std::string valid_utf8(const std::string& text) {
    return boost::locale::conv::utf_to_utf<char>(text);
}

/// "name=value name=value".
inline std::string assignments(const kit::Settings& settings) {
    std::string text;
    for (const auto& [name, value] : settings)
        text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
    return text;
}

} // namespace coffer::report
