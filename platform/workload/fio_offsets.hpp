#pragma once

#include "models/kit/random.hpp"
#include "platform/workload/fio_job.hpp"

namespace coffer::workload::fio {

/// A keyed shuffle of [0, size) that takes no memory: a Feistel network, applied again until it lands in range.
class Permutation {
public:
    Permutation(std::uint64_t size, std::uint64_t key);

    std::uint64_t operator()(std::uint64_t index) const;

private:
    std::uint64_t size_;
    std::uint64_t key_;
    unsigned half_bits_;
};

/// Draws a job's random positions among the equal slots of its region, in constant memory and time.
class RandomSlots {
public:
    RandomSlots(const Job& job, std::uint64_t slots, std::uint64_t seed);

    std::uint64_t next();

private:
    std::uint64_t next_unvisited();
    std::uint64_t zipf_rank();
    std::uint64_t pareto_rank();
    std::uint64_t normal_rank();
    std::uint64_t zoned_slot();
    std::uint64_t slot_at(double fraction) const;

    Distribution distribution_;
    bool random_map_;
    std::uint64_t slots_;
    kit::Random random_;
    Permutation shuffle_;
    std::uint64_t visited_ = 0;
};

} // namespace coffer::workload::fio
