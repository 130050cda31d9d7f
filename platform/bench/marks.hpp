#pragma once

#include "platform/bench/measurement.hpp"
#include "platform/bench/setup.hpp"
#include "platform/bench/supervisor.hpp"

namespace coffer::bench {

/// The places at which a script or a guest says that measuring begins and ends.
///
/// A run that fast-forwards is loosely timed up to its first mark. There the host's harts stand still until all that is
/// in flight has finished, since a loosely timed activity could not wait for an approximately timed one. The run then
/// takes its own timing and its swept delays, and goes on with the caches as they are.
class Marks {
public:
    Marks(const Setup& setup, machines::Machine& machine, Supervisor& supervisor, Measurement& measurement);

    /// Everything counts from zero again: at once, or when the machine has come to rest after a warm-up.
    void begin();
    /// As `begin`, and blocks until that has happened.
    void begin_and_wait();
    /// Nothing counts from here to the next `begin`, or to `close`.
    void end();
    /// The program that made the marks has ended.
    void close() { after_region_.reset(); }

    bool is_warming_up() const { return is_warming_up_; }
    /// Called at the end of the warm-up, for the delays that the run is to go on with. It may fork.
    std::function<kit::Settings()> branch;

private:
    void end_warm_up_if_at_rest();

    machines::Machine& machine_;
    Supervisor& supervisor_;
    Measurement& measurement_;
    const kit::Timing timing_;
    bool is_warming_up_;
    std::optional<Measurement::Interlude> after_region_;
    bool ends_at_once_ = false; ///< `end` came before the machine had come to rest
    kit::Timer settling_{machine_.context.scheduler, [this] { end_warm_up_if_at_rest(); }};
};

} // namespace coffer::bench
