#include "platform/bench/power/exploration.hpp"

#include <fmt/core.h>

#include <iomanip>
#include <sstream>

namespace coffer::bench {

void Exploration::fail(Verdict how, std::string why) {
    verdict = how;
    reason = std::move(why);
}

void Exploration::add(const Exploration& later) {
    points += later.points;
    second_cuts += later.second_cuts;
    for (const auto& [kind, count] : later.kinds)
        kinds[kind] += count;
    for (const auto& [outcome, count] : later.outcomes)
        outcomes[outcome] += count;
    fail(later.verdict, later.reason);
    losses = later.losses;
    numbers = later.numbers;
    instants = later.instants;
    cores = later.cores;
}

std::string Exploration::describe_failure() const {
    std::string when, where;
    for (std::size_t cut = 0; cut < numbers.size(); ++cut) {
        when += fmt::format("{} at point {}{}, {}", cut == 0 ? "after a cut" : ", and a second", numbers[cut].text(),
                            cut == 0 ? "" : " of the recovery", instants[cut]);
        where += fmt::format("\n  at the {}cut: {}", cut == 0 ? "" : "second ", cores[cut]);
    }
    return fmt::format("{} ({}){}{}", reason, when, losses, where);
}

std::string Exploration::pack() const {
    std::ostringstream out;
    out << points << ' ' << second_cuts << ' ' << static_cast<int>(verdict) << std::quoted(reason)
        << std::quoted(losses);
    for (const Counts* counts : {&kinds, &outcomes}) {
        out << ' ' << counts->size();
        for (const auto& [name, count] : *counts)
            out << std::quoted(name) << count;
    }
    for (std::size_t cut = 0; cut < numbers.size(); ++cut)
        out << ' ' << numbers[cut].number << ' ' << numbers[cut].outcome << std::quoted(instants[cut])
            << std::quoted(cores[cut]);
    return out.str();
}

Exploration Exploration::unpack(const std::string& packed) {
    std::istringstream in(packed);
    Exploration found;
    int verdict = 0;
    in >> found.points >> found.second_cuts >> verdict >> std::quoted(found.reason) >> std::quoted(found.losses);
    found.verdict = static_cast<Verdict>(verdict);
    for (Counts* counts : {&found.kinds, &found.outcomes}) {
        std::size_t size = 0;
        in >> size;
        for (std::string name; size-- > 0 && in >> std::quoted(name);)
            in >> (*counts)[name];
    }
    for (CutPoint point; in >> point.number >> point.outcome; found.numbers.push_back(point))
        in >> std::quoted(found.instants.emplace_back()) >> std::quoted(found.cores.emplace_back());
    return found;
}

} // namespace coffer::bench
