#pragma once

#include "models/kit/probe.hpp"

namespace coffer::instruments::trace {

/// What a probe has reported.
struct Activity {
    kit::Ticket ticket;
    const kit::Probe* probe;
    Time begin;
    kit::Flow flow;
    std::string what;
    std::vector<kit::Detail> details;
    bool is_mark; ///< It ends as it begins
};

struct Ending {
    enum class Cause { finished, power_cut, end_of_run };

    Time time;
    Cause cause = Cause::finished;
    std::vector<kit::Detail> details = {};
};

/// Where activities go. It is told of them in the order of time, and of the end of each that it saw begin. An activity
/// stays at one address in between.
class Sink {
public:
    virtual ~Sink() = default;

    virtual void begin(const Activity& activity) = 0;
    virtual void end(const Activity& activity, const Ending& ending) = 0;
    /// Throws InputError if anything could not be written.
    virtual void close() {}
};

} // namespace coffer::instruments::trace
