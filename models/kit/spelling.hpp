#pragma once

#include <string>
#include <vector>

namespace coffer::kit {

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

} // namespace coffer::kit
