#pragma once

#include "models/cache/line.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace coffer::memory {

/// Guesses a core's next lines from those that miss its L1, or that it uses there for the first time. It sees physical
/// addresses, and so keeps within a page.
///
/// Where the last two steps in a page were alike, it follows that stride, and gets one more ahead with each further
/// step. Elsewhere it takes the next line, for as long as one such guess in four turns out right.
class Prefetcher {
public:
    enum class Kind { none, next_line, stride };

    /// It gets at most so many strides ahead.
    Prefetcher(Kind kind, int distance) : kind_(kind), distance_(distance) {}

    /// Calls `fetch(line)` for its guesses, until that returns false. It ignores a line that it has just seen.
    void observe(std::uint64_t line, const auto& fetch) {
        if (kind_ == Kind::none)
            return;
        const int index = static_cast<int>(index_of(line));
        Stream& stream = stream_for(line);
        if (stream.page != page_of(line))
            stream = {.page = page_of(line), .last = index};
        else if (stream.last == index)
            return;

        const int step = index - std::exchange(stream.last, index);
        confidence_ = std::clamp(confidence_ + (step == 1 ? 3 : -1), 0, certain);
        if (kind_ != Kind::stride || step == 0 || step != stream.stride) {
            stream.stride = step == 0 ? 1 : step;
            stream.furthest = index;
            stream.lead = 1;
            if (confidence_ > certain / 2 && index + 1 < lines && fetch(line + line_size) && stream.stride == 1)
                ++stream.furthest;
            return;
        }
        stream.lead = std::min(stream.lead + 1, distance_);
        for (int ahead = std::max(0, (stream.furthest - index) / step) + 1; ahead <= stream.lead; ++ahead) {
            const int next = index + ahead * step;
            if (next < 0 || next >= lines || !fetch(stream.page * page_size + next * line_size))
                return;
            stream.furthest = next;
        }
    }

    /// A quick `observe` that guesses nothing. It says whether the line comes right after the last one in its page.
    bool is_next(std::uint64_t line) {
        const int index = static_cast<int>(index_of(line));
        Stream& stream = stream_for(line);
        const bool follows = stream.page * lines + stream.last + 1 == line / line_size;
        stream = {.page = page_of(line), .last = index};
        return follows && kind_ != Kind::none;
    }

private:
    static constexpr int lines = page_size / line_size, certain = 63;

    /// Its lines are given by their numbers in the page.
    struct Stream {
        std::uint64_t page = ~std::uint64_t{0};
        int last = 0, stride = 0, furthest = 0;
        int lead = 0; ///< In strides
    };

    Stream& stream_for(std::uint64_t line) {
        return streams_[(page_of(line) * 0x9e3779b97f4a7c15 >> 32) % streams_.size()];
    }

    Kind kind_;
    int distance_;
    int confidence_ = certain; ///< In the next line
    std::array<Stream, 32> streams_;
};

} // namespace coffer::memory
