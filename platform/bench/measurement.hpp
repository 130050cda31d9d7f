#pragma once

#include "platform/bench/timeline.hpp"
#include "platform/machines/machine.hpp"
#include "platform/workload/io_tally.hpp"

namespace coffer::bench {

/// The measured phase: the stretch of a run that the statistics cover, less its boots and prefills.
class Measurement {
public:
    explicit Measurement(machines::Machine& machine);

    workload::IoTally io;
    workload::IoTally memory; ///< The requests of traces and scripts, not the loads and stores of programs
    Timeline timeline;        ///< Of the requests of workloads
    /// Bytes that a job wrote in its ramp while another was measured. The flash's work on them cannot be told apart.
    std::uint64_t ramp_writes = 0;
    /// Counts of a profile's, which follow the measured phase as the statistics do. It may add to their number.
    std::vector<std::uint64_t> unnamed;

    /// Counts an I/O command of a guest's own that has succeeded, and that covered so many bytes.
    void record(const nvme_command& command, std::uint64_t bytes, std::uint64_t verified_bytes, Time latency);

    /// Ends the warm-up: everything counts from zero again.
    void restart();
    Time elapsed() const { return kit::now() - start_; }

    void leave_out(Time time) { start_ += time; }
    std::uint64_t programmed_bytes() const;

    /// The value of every counter, in the order of their declarations.
    using Counts = std::vector<std::int64_t>;
    Counts counts() const;
    /// Adds to each counter. None goes below zero.
    void adjust(const Counts& changes);

    /// Leaves out of the statistics whatever happens while it exists.
    class Interlude {
    public:
        explicit Interlude(Measurement& measurement);
        ~Interlude();
        Interlude(const Interlude&) = delete;
        Interlude& operator=(const Interlude&) = delete;

    private:
        Measurement& measurement_;
        workload::IoTally io_, memory_;
        std::vector<std::uint64_t> unnamed_;
        Time elapsed_;
        Counts counts_;
    };

private:
    void set_counts(const Counts& counts);

    machines::Machine& machine_;
    kit::Registry& registry_;
    Time start_{};
};

} // namespace coffer::bench
