#include "platform/workload/fio_stream.hpp"

#include <cmath>

namespace coffer::workload::fio {
namespace {

std::size_t index_of(Operation operation) {
    return static_cast<std::size_t>(operation);
}

/// The slots are as fine as the finest alignment, and the shortest request fits in the last one.
RandomSlots slots_of(const Clone& clone, std::uint64_t seed) {
    const Job& job = clone.job;
    return {job, (clone.region.blocks - job.smallest_size()) / job.smallest_step() + 1, seed};
}

} // namespace

JobStream::Loop::Loop(const Clone& clone, std::uint64_t seed)
    : random(seed), slot_blocks(clone.job.smallest_step()), slots(slots_of(clone, random.next())) {}

JobStream::JobStream(Clone clone) : clone_(std::move(clone)), random_(~clone_.seed), loop_(clone_, clone_.seed) {
    depth = job_.synchronous() ? 1 : job_.iodepth;
    ramp = job_.ramp;
    start_delay = job_.start_delay;
}

std::optional<Request> JobStream::next(Time elapsed) {
    while (ready_.empty() && !finished_)
        advance(elapsed);
    if (ready_.empty())
        return std::nullopt;
    const Request request = ready_.front();
    ready_.pop_front();
    return request;
}

void JobStream::advance(Time elapsed) {
    // As in fio, time_based overrides every limit on the amount, and number_ios is a budget for all loops together.
    if (!job_.time_based) {
        finished_ = job_.number_ios != 0 && issued_ / job_.loops >= job_.number_ios;
        if (finished_ || loop_.moved_blocks >= clone_.loop_blocks)
            return end_loop();
    }

    const Operation operation = choose_operation();
    const Extent extent = choose_extent(operation);
    const std::optional<Time> due = pace(operation, extent.blocks);
    finished_ = job_.runtime != Time{} && std::max(elapsed, due.value_or(elapsed)) >= job_.ramp + job_.runtime;
    if (finished_)
        return end_loop();

    // fio syncs on its way to the next request, so not after the last one.
    if (std::exchange(flush_owed_, false))
        ready_.push_back({Operation::flush});
    issue(operation, extent, due);
    if (job_.mode == Mode::trim_then_write)
        issue(Operation::write, extent, due);
    loop_.moved_blocks += extent.blocks;
    ++issued_;
}

void JobStream::end_loop() {
    if ((job_.end_fsync || job_.fsync_on_close) && job_.issues(Operation::write) && loop_.moved_blocks != 0)
        ready_.push_back({Operation::flush});
    finished_ = finished_ || ++loops_done_ == job_.loops;
    loop_ = Loop(clone_, job_.repeatable ? clone_.seed : random_.next());
}

void JobStream::issue(Operation operation, Extent extent, std::optional<Time> due) {
    const bool write = operation == Operation::write;
    ready_.push_back({operation, extent.lba, extent.blocks, write && job_.fua, due});
    if (!write)
        return;
    ++writes_;
    flush_owed_ =
        (job_.fsync != 0 && writes_ % job_.fsync == 0) || (job_.fdatasync != 0 && writes_ % job_.fdatasync == 0);
}

Operation JobStream::choose_operation() {
    if (job_.mode != Mode::mixed)
        return job_.leading_operation();
    // fio holds each direction to its own rate by turning to the other, which overrides the mix.
    if (job_.rated()) {
        const Time read = next_turn(Operation::read);
        const Time write = next_turn(Operation::write);
        if (read != write)
            return read < write ? Operation::read : Operation::write;
    }
    return loop_.random.below(100) < job_.percent_reads ? Operation::read : Operation::write;
}

std::uint64_t JobStream::choose_size(const Direction& direction) {
    if (direction.split.empty())
        return direction.smallest * (1 + loop_.random.below(direction.largest / direction.smallest));
    double percent = loop_.random.fraction() * 100;
    for (const Weighted& entry : direction.split) {
        percent -= entry.percent;
        if (percent < 0)
            return entry.value;
    }
    return direction.split.back().value;
}

Extent JobStream::choose_extent(Operation operation) {
    const Direction& direction = job_.direction(operation);
    const std::uint64_t room = clone_.region.blocks;
    std::int64_t& cursor = loop_.cursors[index_of(operation)];
    std::uint64_t start = 0;
    if (job_.random && loop_.random.below(100) < direction.percent_random) {
        start = std::min(loop_.slots.next() * loop_.slot_blocks, room - direction.smallest);
        start -= start % direction.step();
    } else {
        // Going backwards, fio continues from the end of the region.
        start = cursor >= 0 ? cursor : static_cast<std::int64_t>(room) + job_.skip_blocks;
        if (start > room - direction.smallest)
            start = 0;
    }
    std::uint64_t blocks = choose_size(direction);
    if (const std::uint64_t left = room - start; blocks > left)
        blocks = left - left % direction.smallest;
    cursor = static_cast<std::int64_t>(start + blocks) + job_.skip_blocks;
    return {clone_.region.lba + start, blocks};
}

Time JobStream::next_turn(Operation operation) const {
    const double picoseconds =
        paced_blocks_[index_of(operation)] / job_.direction(operation).blocks_per_second() * std::pico::den;
    return Time{std::llround(std::min(picoseconds, static_cast<double>(max_duration.count())))};
}

std::optional<Time> JobStream::pace(Operation operation, std::uint64_t blocks) {
    if (!job_.rated())
        return std::nullopt;
    const Time due = next_turn(operation);
    const double stretch = job_.poisson ? -std::log1p(-random_.fraction()) : 1;
    paced_blocks_[index_of(operation)] += stretch * static_cast<double>(blocks);
    return due;
}

} // namespace coffer::workload::fio
