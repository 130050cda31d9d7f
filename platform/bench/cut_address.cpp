#include "platform/bench/cut_address.hpp"

#include "models/kit/error.hpp"

#include <algorithm>
#include <charconv>

namespace coffer::bench {

CutAddress CutAddress::parse(const std::string& text) {
    std::vector<std::uint64_t> numbers;
    for (std::size_t first = 0, end = 0; end < text.size(); first = end + 1) {
        end = std::min(text.find(':', first), text.size());
        if (std::from_chars(text.data() + first, text.data() + end, numbers.emplace_back()).ptr != text.data() + end)
            numbers.back() = 0;
    }
    if (numbers.size() < 2 || numbers.size() > 3 || std::ranges::count(numbers, 0) > 0)
        throw kit::InputError("--cut {}: write it as EXPLORATION:POINT or EXPLORATION:POINT:POINT, each counted from 1",
                              text);
    return {numbers.front(), {numbers.begin() + 1, numbers.end()}};
}

std::string CutAddress::text() const {
    std::string text = std::to_string(exploration);
    for (const std::uint64_t point : points)
        text += fmt::format(":{}", point);
    return text;
}

} // namespace coffer::bench
