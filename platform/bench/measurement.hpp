#pragma once

#include "platform/bench/io_tally.hpp"
#include "platform/machines/machine.hpp"

namespace coffer::bench {

/// The measured phase: the stretch of a run that the statistics cover, less its boots and prefills.
class Measurement {
public:
    explicit Measurement(machines::Machine& machine);

    IoTally io;
    IoTally memory; ///< The requests of traces and scripts, not the loads and stores of programs
    /// Counts of a profile's, which follow the measured phase as the statistics do. It may add to their number.
    std::vector<std::uint64_t> unnamed;

    /// Ends the warm-up: everything counts from zero again.
    void restart();
    Time elapsed() const { return kit::now() - start_; }

    void leave_out(Time time) { start_ += time; }

    /// Leaves out of the statistics whatever happens while it exists.
    class Interlude {
    public:
        explicit Interlude(Measurement& measurement);
        ~Interlude();
        Interlude(const Interlude&) = delete;
        Interlude& operator=(const Interlude&) = delete;

    private:
        Measurement& measurement_;
        IoTally io_, memory_;
        std::vector<std::uint64_t> unnamed_;
        Time elapsed_;
        std::vector<std::pair<std::uint64_t*, std::uint64_t>> counts_;
    };

private:
    kit::Registry& registry_;
    Time start_{};
};

} // namespace coffer::bench
