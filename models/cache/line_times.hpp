#pragma once

#include "models/cache/line.hpp"
#include "models/kit/units.hpp"

#include <array>
#include <optional>
#include <utility>

namespace coffer::memory {

/// An instant for each of the latest few lines. It is direct-mapped, so a line may push out another.
class LineTimes {
public:
    void note(std::uint64_t line, Time time) { entries_[slot_of(line)] = {line, time}; }

    std::optional<Time> find(std::uint64_t line) const {
        const auto& [noted, time] = entries_[slot_of(line)];
        return noted == line ? time : std::nullopt;
    }

    /// As `find`, and forgets it.
    std::optional<Time> take(std::uint64_t line) {
        auto& [noted, time] = entries_[slot_of(line)];
        return noted == line ? std::exchange(time, std::nullopt) : std::nullopt;
    }

private:
    static constexpr std::size_t count = 251; ///< A prime, so that no stride crowds them

    static std::size_t slot_of(std::uint64_t line) { return line / line_size % count; }

    std::array<std::pair<std::uint64_t, std::optional<Time>>, count> entries_{};
};

} // namespace coffer::memory
