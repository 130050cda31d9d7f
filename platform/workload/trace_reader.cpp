#include "platform/workload/trace_reader.hpp"

#include <tuple>

namespace coffer::workload {

TraceReader::TraceReader(const TraceSource& source)
    : format_(source.format), lines_(source.path), state_{.unit_bytes = source.unit_bytes},
      sectors_look_like_bytes_(!format_.recognises && source.unit_bytes == block_bytes) {
    format_.skip_title(lines_, source.path);
}

std::optional<TraceEvent> TraceReader::next() {
    if (after_flush_)
        return std::exchange(after_flush_, std::nullopt);
    while (const auto line = lines_.next()) {
        const std::optional<Record> record =
            format_.read(lines_, *line, fields_, [this] { return format_.parse(fields_, state_); });
        if (!record)
            continue;
        if (record->bytes == 0 && record->operation != Operation::flush) {
            lines_.note("a request of no bytes is left out");
            continue;
        }
        if (!record->flush_first)
            return event_of(*record);
        after_flush_ = event_of(*record);
        return event_of({.time = record->time, .device = record->device, .operation = Operation::flush});
    }
    return std::nullopt;
}

TraceEvent TraceReader::event_of(const Record& record) {
    if (record.operation != Operation::trim && record.bytes > max_transfer.count)
        lines_.fail("a request of {} bytes is over the limit of {}; {}", record.bytes, kit::to_text(max_transfer),
                    format_.recognises ? "split it" : "split it, or give --unit bytes if sizes are not in sectors");
    const std::uint64_t end = record.offset + record.bytes;
    if (end < record.offset)
        lines_.fail("the request at byte {} ends beyond 64 bits; correct or remove the line", record.offset);
    if (record.offset % block_bytes != 0 || end % block_bytes != 0)
        lines_.note("a request is widened to whole 512-byte blocks");
    if ((record.offset | record.bytes) % (block_bytes * block_bytes) != 0)
        sectors_look_like_bytes_ = false;

    auto device = devices_.find(record.device);
    if (device == devices_.end())
        device = devices_.emplace(record.device, devices_.size()).first;
    const std::uint64_t lba = record.offset / block_bytes;
    const std::uint64_t blocks = record.bytes == 0 ? 0 : (end - 1) / block_bytes + 1 - lba;
    return {record.time, lines_.number(), {lba, blocks}, device->second, record.operation, record.fua};
}

std::vector<std::uint32_t> TraceReader::devices_by_name() const {
    std::vector<std::uint32_t> devices;
    devices.reserve(devices_.size());
    for (const auto& [name, device] : devices_)
        devices.push_back(device);
    return devices;
}

std::vector<std::string> TraceReader::notes() const {
    std::vector<std::string> notes = lines_.notes();
    if (sectors_look_like_bytes_)
        notes.emplace_back("every offset and size is a multiple of 512 sectors; if they are bytes, give --unit bytes");
    return notes;
}

void TimeIndex::add(Timestamp time) {
    if (events_++ % stride == 0)
        floors_.push_back(time);
    floors_.back() = std::min(floors_.back(), time);
    in_order_ = in_order_ && time >= previous_;
    previous_ = time;
}

void TimeIndex::finish() {
    for (std::size_t at = floors_.size(); at > 1; --at)
        floors_[at - 2] = std::min(floors_[at - 2], floors_[at - 1]);
}

bool SortedTraceReader::Later::operator()(const TraceEvent& a, const TraceEvent& b) const {
    // A line's flush has no blocks, so it stays ahead of that line's data.
    return std::tie(a.time, a.line, a.extent.blocks) > std::tie(b.time, b.line, b.extent.blocks);
}

std::optional<TraceEvent> SortedTraceReader::next() {
    while (consumed_ < index_.events() && (held_.empty() || held_.top().time > index_.floor_after(consumed_))) {
        const std::optional<TraceEvent> event = reader_.next();
        if (!event || event->time < index_.floor_after(consumed_))
            lines().fail_as_changed();
        ++consumed_;
        if (index_.in_order())
            return event;
        if (held_.size() == max_held)
            lines().fail("over {} requests so far are later than one that is still to come; "
                         "sort the file by time",
                         max_held);
        held_.push(*event);
    }
    if (held_.empty())
        return std::nullopt;
    const TraceEvent event = held_.top();
    held_.pop();
    return event;
}

} // namespace coffer::workload
