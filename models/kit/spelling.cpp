#include "models/kit/spelling.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace coffer::kit {
namespace {

/// Leaving out part of a name is the likeliest slip, so it costs the least.
std::size_t distance(std::string_view typed, std::string_view name) {
    constexpr std::size_t omitted = 1, wrong = 3;
    std::vector<std::size_t> row(name.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : typed) {
        std::size_t diagonal = std::exchange(row[0], row[0] + wrong);
        for (std::size_t at = 1; at < row.size(); ++at) {
            const std::size_t best =
                std::min({row[at] + wrong, row[at - 1] + omitted, diagonal + (letter == name[at - 1] ? 0 : wrong)});
            diagonal = std::exchange(row[at], best);
        }
    }
    return row.back();
}

} // namespace

std::string nearest(std::string_view word, const std::vector<std::string>& candidates) {
    word = word.substr(0, 100);
    const auto best = std::ranges::min_element(candidates, {}, [&](const auto& name) { return distance(word, name); });
    return best == candidates.end() ? "" : *best;
}

} // namespace coffer::kit
