#pragma once

#include <string>
#include <vector>

namespace coffer::support {

/// The items of a list as it is typed, without the spaces around them.
std::vector<std::string> split(const std::string& list, char separator);

} // namespace coffer::support
