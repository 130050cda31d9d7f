#pragma once

#include "models/kit/parameter.hpp"
#include "models/kit/statistic.hpp"
#include "models/nvdimm/media_parts.hpp"
#include "models/nvdimm/profile.hpp"

namespace coffer::nvdimm {

/// What the media of all the modules have in common.
struct MediaSpec {
    static constexpr std::uint64_t line_size = 64;
    static constexpr std::uint64_t block_size = line_size * MergeQueue::lines_per_block;
    static constexpr std::uint64_t page_size = 4096; ///< What one entry of the AIT translates

    MediaSpec(const kit::Scope& scope, const Profile& profile);

    kit::Delay read_time, write_time;
    kit::Number parallel_reads, parallel_writes;
    kit::TimeCounter busy;

    kit::Number merge_lines;
    kit::Counter merge_hits;

    kit::Param<Bytes> rmw_size;
    kit::Delay rmw_read_time, rmw_write_time, rmw_fill_time;
    kit::Counter rmw_hits, rmw_misses;

    kit::Param<Bytes> ait_size;
    kit::Delay ait_miss_time;
    kit::Counter ait_hits, ait_misses;

    kit::Number wear_period, wear_blocks;
    kit::Delay wear_stall_time;
    kit::Counter wear_stalls;
};

/// How long one module's buffers and media take. It holds no data, and a copy of a new one is one after a power cut.
///
///     writes - merge queue -+- read-modify-write (RMW) buffer - address indirection table (AIT) - media
///     reads ----------------'
///
/// Calls need not come in the order of their times: what is booked for later delays nothing that fits before it.
class Media {
public:
    /// Told the address of each block that is read from the media or written to it.
    using Traffic = std::function<void(std::uint64_t address, bool written)>;
    /// Told of each block that is read or written, with the time that the media spend on it.
    using Watcher = std::function<void(std::uint64_t address, bool written, Time begin, Time end)>;

    Media(MediaSpec& spec, Traffic traffic, Watcher watcher = {});

    /// When the 64-byte line at `address`, asked for at `start`, is at hand.
    Time read(std::uint64_t address, Time start);
    /// When the line, offered at `start`, has been taken into the buffers.
    Time write(std::uint64_t address, Time start);
    /// Writes out all that the buffers hold, and says when that is done.
    Time flush(Time start);

private:
    /// A stretch of time, which by default has yet to begin.
    struct Span {
        Time begin = Time::max(), end = Time::max();
    };

    /// Each says when its work is done.
    Time fetch(std::uint64_t block, Time start);
    Time write_back(MergeQueue::Block block, Time start);
    Time translate(std::uint64_t block, Time start);

    void wear(std::uint64_t block, Time written);
    Time after_stall(Time time) const;

    MediaSpec* spec_;
    Traffic traffic_;
    Watcher watcher_;
    Time longest_stay_; ///< Of a written block in the RMW buffer. One that would stay longer has found it full.

    MergeQueue merging_;
    Recent<Span> rmw_, ait_; ///< When each entry was asked for, and when it arrived
    Units readers_, writers_;
    Time written_{}; ///< The end of the last write to the media

    Recent<std::uint64_t> writes_since_move_;
    Span stall_;
};

} // namespace coffer::nvdimm
