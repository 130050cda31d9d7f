#pragma once

#include "platform/instruments/trace/sink.hpp"

#include <memory>

namespace coffer::instruments::trace {

/// What a timeline's file says of its run.
struct Heading {
    std::string scenario, platform, timing;
    std::vector<const kit::Probe*> probes; ///< Those that it will show
};

/// Each throws InputError if the file cannot be made.
std::unique_ptr<Sink> chrome_json(const std::string& path, const Heading& heading);
std::unique_ptr<Sink> value_change_dump(const std::string& path, const Heading& heading);

/// Lines on standard error, each of which begins with `label`.
std::unique_ptr<Sink> log_lines(std::string label);

} // namespace coffer::instruments::trace
