#pragma once

#include "platform/workload/fio_file.hpp"
#include "platform/workload/fio_values.hpp"
#include "platform/workload/workload.hpp"

namespace coffer::workload::fio {

inline constexpr unsigned max_iodepth = 65535;

enum class Mode { read, write, trim, mixed, trim_then_write };

/// How random offsets are spread over a job's region.
struct Distribution {
    enum class Kind { uniform, zipf, pareto, normal, zoned };

    Kind kind = Kind::uniform;
    double parameter = 0;
    std::vector<Weighted> zones; ///< The percentage of accesses as the value, and the percentage of the region
};

/// What may differ between reads, writes and trims. Sizes are in blocks.
struct Direction {
    std::uint64_t smallest = 8;
    std::uint64_t largest = 8;
    std::vector<Weighted> split; ///< bssplit
    std::uint64_t alignment = 0; ///< Zero for the smallest size
    std::uint64_t percent_random = 100;
    std::uint64_t iops = 0;
    std::uint64_t bytes_per_second = 0;

    std::uint64_t step() const { return alignment != 0 ? alignment : smallest; }
    /// Zero for no limit. fio turns rate_iops into a bandwidth, at the smallest size.
    double blocks_per_second() const;
};

/// The options of one job, with fio's defaults.
struct Job {
    std::string place;
    Suffixes suffixes;

    Mode mode = Mode::read;
    bool random = false;
    std::int64_t skip_blocks = 0; ///< After each sequential request
    std::uint64_t percent_reads = 50;
    PerDirection<Direction> directions;
    Distribution distribution;
    bool random_map = true;
    bool repeatable = true; ///< Each loop repeats the first one's sequence
    std::uint64_t seed = 0;

    Amount offset;
    Amount offset_increment;
    Amount size;                  ///< Zero for the rest of the drive
    Amount io_size;               ///< Zero for `size`
    std::uint64_t file_bytes = 0; ///< Zero for the drive
    std::uint64_t number_ios = 0; ///< Zero for no limit
    std::uint64_t loops = 1;
    Time runtime{}; ///< Zero for no limit
    bool time_based = false;
    Time ramp{};
    Time start_delay{};
    bool poisson = false;

    std::uint64_t fsync = 0;
    std::uint64_t fdatasync = 0;
    bool end_fsync = false;
    bool fsync_on_close = false;
    bool fua = false;

    unsigned iodepth = 1;
    unsigned clones = 1;
    bool stonewall = false;
    std::string engine; ///< Empty if none is named
    std::string file;   ///< Likewise
    bool asks_for_page_cache = false;

    Direction& direction(Operation operation) { return directions[static_cast<std::size_t>(operation)]; }
    const Direction& direction(Operation operation) const { return directions[static_cast<std::size_t>(operation)]; }
    bool issues(Operation operation) const;
    /// The one or two directions that it issues.
    std::vector<Direction> active() const;
    /// The least among those directions.
    std::uint64_t smallest_size() const;
    std::uint64_t smallest_step() const;
    /// The read of a mix, the trim of a pair, or the only operation.
    Operation leading_operation() const;
    bool rated() const { return direction(leading_operation()).blocks_per_second() != 0; }
    bool synchronous() const;
};

/// Throws kit::InputError, naming the option, for one that is malformed or that Coffer cannot honour.
Job job_of(const Section& section);

} // namespace coffer::workload::fio
