#pragma once

#include "models/kit/error.hpp"

#include <cstdint>

namespace coffer::bench {

/// What a scoreboard has found wrong.
class Findings {
public:
    void add(std::string finding) {
        if (count_++ == 0)
            first_ = std::move(finding);
    }

    std::uint64_t count() const { return count_; }
    const std::string& first() const { return first_; }

    /// Throws Failure if there is one.
    void require_none() const {
        if (count_ > 0)
            throw kit::Failure("scoreboard: {}{}", first_, count_ > 1 ? fmt::format(", and {} more", count_ - 1) : "");
    }

private:
    std::uint64_t count_ = 0;
    std::string first_;
};

} // namespace coffer::bench
