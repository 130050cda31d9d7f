#pragma once

#include <set>
#include <string>
#include <vector>

namespace coffer::instruments::trace {

/// Chooses probes by shell patterns. One that matches a model matches all within it.
class Filter {
public:
    /// Of the patterns that `option` was given, with commas between them. Throws InputError if one is empty.
    Filter(std::string option, const std::string& list);

    bool matches(const std::string& probe) const;
    /// Throws InputError, with the nearest name, for a pattern that matches none of these.
    void require_matches(const std::set<std::string>& probes) const;

private:
    std::string option_;
    std::vector<std::string> patterns_;
};

} // namespace coffer::instruments::trace
