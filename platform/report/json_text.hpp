#pragma once

#include <boost/json/value.hpp>

#include <string>

namespace coffer::report {

/// JSON as people may save it: with a byte-order mark, comments or trailing commas. Throws InputError, with the line.
boost::json::value read_json(std::string_view text);
/// A member to a line, so that two files can be compared. `read_json` gives back every number exactly.
std::string write_json(const boost::json::value& value);

} // namespace coffer::report
