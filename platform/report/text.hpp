#pragma once

#include <boost/locale/encoding_utf.hpp>

#include <string>

namespace coffer::report {

/// A script's strings may hold any bytes, and a file of results only UTF-8.
inline std::string valid_utf8(const std::string& text) {
    return boost::locale::conv::utf_to_utf<char>(text);
}

} // namespace coffer::report
