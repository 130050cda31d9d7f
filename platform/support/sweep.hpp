#pragma once

#include "models/kit/registry.hpp"

namespace coffer::support {

/// A grid of settings. An axis named "a+b" moves two parameters together.
class Sweep {
public:
    static constexpr std::size_t most_points = 10'000;

    /// A value such as "1..8" stands for each whole number in it. Throws InputError.
    void add(const std::string& axis, const std::vector<std::string>& values);
    void remove(const std::string& axis);

    std::vector<std::string> axes() const;
    /// Each has a value for every axis, and the last axis moves fastest. With no axis there is one point.
    std::vector<kit::Settings> points() const;

    static std::vector<std::string> parameters_of(const std::string& axis);
    static kit::Settings settings_at(const kit::Settings& point);

private:
    std::vector<std::pair<std::string, std::vector<std::string>>> axes_;
};

} // namespace coffer::support
