#include "platform/instruments/trace/filter.hpp"

#include "models/kit/error.hpp"
#include "models/kit/spelling.hpp"

#include <boost/algorithm/string.hpp>

#include <fnmatch.h>

namespace coffer::instruments::trace {
namespace {

bool covers(const std::string& pattern, const std::string& probe) {
    return fnmatch(pattern.c_str(), probe.c_str(), 0) == 0 || fnmatch((pattern + ".*").c_str(), probe.c_str(), 0) == 0;
}

/// The probes, and all that they lie within.
std::vector<std::string> names_in(const std::set<std::string>& probes) {
    std::set<std::string> names = probes;
    for (const std::string& probe : probes)
        for (std::size_t dot = probe.find('.'); dot != std::string::npos; dot = probe.find('.', dot + 1))
            names.insert(probe.substr(0, dot));
    return {names.begin(), names.end()};
}

} // namespace

Filter::Filter(std::string option, const std::string& list) : option_(std::move(option)) {
    for (std::string& pattern : boost::split(patterns_, list, boost::is_any_of(",")))
        if (boost::trim(pattern); pattern.empty())
            throw kit::InputError("--{} '{}': a pattern is empty; write it as ssd.nand,pcie", option_, list);
}

bool Filter::matches(const std::string& probe) const {
    return std::ranges::any_of(patterns_, [&](const std::string& pattern) { return covers(pattern, probe); });
}

void Filter::require_matches(const std::set<std::string>& probes) const {
    for (const std::string& pattern : patterns_)
        if (std::ranges::none_of(probes, [&](const std::string& probe) { return covers(pattern, probe); }))
            throw kit::InputError(
                "--{} {}: no selected platform has such a model; did you mean '{}'? "
                "`coffer describe PLATFORM` lists its tracks",
                option_, pattern,
                kit::nearest(boost::trim_right_copy_if(pattern, boost::is_any_of(".*")), names_in(probes)));
}

} // namespace coffer::instruments::trace
