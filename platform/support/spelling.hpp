#pragma once

#include <string>
#include <vector>

namespace coffer::support {

/// The items of a list as it is typed, without the spaces around them.
std::vector<std::string> split(const std::string& list, char separator);

/// The candidate that the fewest edits make of `word`, for "did you mean".
std::string nearest(std::string_view word, const std::vector<std::string>& candidates);

template <typename Map>
std::string nearest_key(std::string_view word, const Map& map) {
    std::vector<std::string> keys;
    keys.reserve(map.size());
    for (const auto& entry : map)
        keys.emplace_back(entry.first);
    return nearest(word, keys);
}

} // namespace coffer::support
