#include "platform/bench/line_outcomes.hpp"

#include "firmware/abi/fsencr.h"

#include <fmt/core.h>

namespace coffer::bench {
namespace {

constexpr std::size_t most_in_page = 4, most_lost_alone = 16;

/// Losing one line while all others are kept shows whether any of them was meant to wait for it.
LineOutcome lost_alone(std::uint64_t lost) {
    return {fmt::format("the line at offset {:#x} lost and every other unfenced line kept", lost & ~FSENCR_DAX_FILE),
            [lost](std::uint64_t line, std::size_t versions) { return line == lost ? 0 : versions - 1; }};
}

/// Each line is lost, kept, or evicted between two of its stores. The other outcomes do the first two to a lone line.
LineOutcome mixture(std::uint64_t seed, bool is_alone) {
    return {"a mixture of the unfenced stores kept", [seed, is_alone](std::uint64_t line, std::size_t versions) {
                kit::Random random(seed + line);
                const std::uint64_t way = is_alone ? 2 : random.below(versions > 2 ? 3 : 2);
                return way == 0 ? 0 : way == 1 ? versions - 1 : 1 + random.below(versions - 2);
            }};
}

} // namespace

std::vector<LineOutcome> LineOutcomes::pick(std::optional<std::size_t> core) {
    const std::vector<std::uint64_t> at_stake = lines_.lines(core);
    if (at_stake.empty())
        return {};
    const bool settles_all = core && lines_.are_settled_by(*core);
    const std::size_t count = lines_.size();

    std::vector<LineOutcome> outcomes;
    if (has_passed_point_)
        outcomes.push_back({"every unfenced line lost", [](std::uint64_t, std::size_t) { return 0; }});
    if (!settles_all)
        outcomes.push_back(
            {"every unfenced line kept", [](std::uint64_t, std::size_t versions) { return versions - 1; }});
    if (count > 1)
        std::ranges::transform(sample(at_stake), std::back_inserter(outcomes), lost_alone);
    if (count > 2 || std::ranges::any_of(lines_.lines({}), [&](auto line) { return lines_.versions(line) > 2; }))
        outcomes.push_back(mixture(random_.next(), count == 1));
    has_passed_point_ &= !settles_all;
    return outcomes;
}

/// The lines of a page that is written whole are much alike, and must not crowd out a lone word in another page.
std::vector<std::uint64_t> LineOutcomes::sample(std::vector<std::uint64_t> lines) {
    std::map<std::uint64_t, std::size_t> seen_in_page;
    std::vector<std::pair<std::size_t, std::uint64_t>> ranked;
    for (; !lines.empty(); lines.pop_back()) {
        std::swap(lines[random_.below(lines.size())], lines.back());
        if (const std::size_t rank = seen_in_page[memory::page_of(lines.back())]++; rank < most_in_page)
            ranked.emplace_back(rank, lines.back());
    }
    std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
    for (std::size_t index = 0; index < std::min(ranked.size(), most_lost_alone); ++index)
        lines.push_back(ranked[index].second);
    std::ranges::sort(lines);
    return lines;
}

} // namespace coffer::bench
