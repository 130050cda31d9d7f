#pragma once

#include "platform/workload/trace_formats.hpp"

#include <map>
#include <queue>

namespace coffer::workload {

struct TraceSource {
    std::filesystem::path path;
    const TraceFormat& format;
    std::uint64_t unit_bytes;
};

/// A request on one of the traced devices, before it is placed.
struct TraceEvent {
    Timestamp time;
    std::uint64_t line;
    Extent extent;
    std::uint32_t device; ///< Numbered in order of first appearance
    Operation operation;
    bool fua;
};

/// The requests of a trace, in the order of its lines.
class TraceReader {
public:
    explicit TraceReader(const TraceSource& source);

    std::optional<TraceEvent> next();

    const LineReader& lines() const { return lines_; }

    /// These three describe what has been read so far.
    bool timed() const { return state_.timed; }
    std::vector<std::uint32_t> devices_by_name() const;
    std::vector<std::string> notes() const;

private:
    /// Shorter names first, so that numbers sort as numbers.
    struct NameOrder {
        using is_transparent = void;
        bool operator()(std::string_view a, std::string_view b) const {
            return std::pair(a.size(), a) < std::pair(b.size(), b);
        }
    };

    TraceEvent event_of(const Record& record);

    const TraceFormat& format_;
    LineReader lines_;
    ParseState state_;
    Fields fields_;
    std::map<std::string, std::uint32_t, NameOrder> devices_;
    std::optional<TraceEvent> after_flush_;
    bool sectors_look_like_bytes_;
};

/// What a first reading learns about how far a trace's times are out of order.
class TimeIndex {
public:
    void add(Timestamp time);
    /// Call once, after the last `add`.
    void finish();

    bool in_order() const { return in_order_; }
    std::uint64_t events() const { return events_; }

    /// No event after the first `consumed` is earlier than this.
    Timestamp floor_after(std::uint64_t consumed) const { return floors_[consumed / stride]; }

private:
    static constexpr std::uint64_t stride = 4096;

    std::vector<Timestamp> floors_;
    Timestamp previous_ = 0;
    std::uint64_t events_ = 0;
    bool in_order_ = true;
};

/// The requests of a trace in order of time, and of line where times are equal. It holds a request back only while
/// the index says that an earlier one may follow.
class SortedTraceReader {
public:
    static constexpr std::size_t max_held = 2'000'000;

    SortedTraceReader(const TraceSource& source, TimeIndex index) : reader_(source), index_(std::move(index)) {}

    std::optional<TraceEvent> next();

    const LineReader& lines() const { return reader_.lines(); }

private:
    struct Later {
        bool operator()(const TraceEvent& a, const TraceEvent& b) const;
    };

    TraceReader reader_;
    TimeIndex index_;
    std::priority_queue<TraceEvent, std::vector<TraceEvent>, Later> held_;
    std::uint64_t consumed_ = 0;
};

} // namespace coffer::workload
