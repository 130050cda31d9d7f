#pragma once

#include "platform/workload/fio_offsets.hpp"

#include <deque>

namespace coffer::workload::fio {

/// One of a job's `numjobs` copies, with its place on the drive.
struct Clone {
    Job job;
    Extent region;             ///< Holds at least one request of each direction
    std::uint64_t loop_blocks; ///< A loop ends once it has moved this much
    std::uint64_t seed;
};

/// The requests of a clone. Time decides only where the sequence stops, so a run can be rehearsed without a drive.
class JobStream : public Stream {
public:
    explicit JobStream(Clone clone);

    std::optional<Request> next(Time elapsed) override;

private:
    /// What starts afresh with each loop.
    struct Loop {
        Loop(const Clone& clone, std::uint64_t seed);

        kit::Random random;
        std::uint64_t slot_blocks;
        RandomSlots slots;
        PerDirection<std::int64_t> cursors{}; ///< Where a sequential request would start, within the region
        std::uint64_t moved_blocks = 0;
    };

    void advance(Time elapsed);
    void end_loop();
    void issue(Operation operation, Extent extent, std::optional<Time> due);
    Operation choose_operation();
    std::uint64_t choose_size(const Direction& direction);
    Extent choose_extent(Operation operation);
    Time next_turn(Operation operation) const;
    std::optional<Time> pace(Operation operation, std::uint64_t blocks);

    const Clone clone_;
    const Job& job_ = clone_.job;
    kit::Random random_;
    Loop loop_;
    std::deque<Request> ready_;
    PerDirection<double> paced_blocks_{}; ///< How much of its rate each direction has used
    std::uint64_t loops_done_ = 0;
    std::uint64_t issued_ = 0;
    std::uint64_t writes_ = 0;
    bool flush_owed_ = false;
    bool finished_ = false;
};

} // namespace coffer::workload::fio
