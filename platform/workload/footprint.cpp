#include "platform/workload/footprint.hpp"

#include <algorithm>

namespace coffer::workload {

void Footprint::add(Extent extent, FirstUse use) {
    if (extent.blocks == 0)
        return;
    levels_.push_back(runs_.size());
    runs_.push_back({extent.lba, extent.end(), use});
    while (levels_.size() > 1 && 2 * (runs_.size() - levels_.back()) >= levels_.back() - levels_[levels_.size() - 2])
        merge_top_levels();
}

void Footprint::add(const Request& request) {
    add({request.lba, request.blocks}, request.operation == Operation::read ? FirstUse::read : FirstUse::write);
}

std::vector<Extent> Footprint::touched() {
    return extents(true);
}

std::vector<Extent> Footprint::read_first() {
    return extents(false);
}

std::uint64_t Footprint::blocks() {
    std::uint64_t blocks = 0;
    for (const Run& run : single_level())
        blocks += run.end - run.begin;
    return blocks;
}

void Footprint::merge_top_levels() {
    const std::size_t boundary = levels_.back();
    levels_.pop_back();
    merged_.clear();
    std::uint64_t done = 0;
    const auto emit_until = [&](const Run& run, std::uint64_t end) {
        const std::uint64_t begin = std::max(run.begin, done);
        if (begin >= end)
            return;
        if (!merged_.empty() && begin == done && merged_.back().use == run.use)
            merged_.back().end = end;
        else
            merged_.push_back({begin, end, run.use});
        done = end;
    };

    std::size_t newer = boundary;
    for (std::size_t older = levels_.back(); older < boundary; ++older) {
        const Run& winner = runs_[older];
        for (; newer < runs_.size() && runs_[newer].end <= winner.begin; ++newer)
            emit_until(runs_[newer], runs_[newer].end);
        if (newer < runs_.size())
            emit_until(runs_[newer], winner.begin);
        emit_until(winner, winner.end);
    }
    for (; newer < runs_.size(); ++newer)
        emit_until(runs_[newer], runs_[newer].end);

    runs_.resize(levels_.back());
    runs_.insert(runs_.end(), merged_.begin(), merged_.end());
}

const std::vector<Footprint::Run>& Footprint::single_level() {
    while (levels_.size() > 1)
        merge_top_levels();
    merged_ = std::vector<Run>();
    return runs_;
}

std::vector<Extent> Footprint::extents(bool with_writes) {
    std::vector<Extent> result;
    for (const Run& run : single_level())
        if (with_writes || run.use == FirstUse::read)
            append_merged(result, {run.begin, run.end - run.begin});
    return result;
}

void append_merged(std::vector<Extent>& extents, Extent extent) {
    if (extents.empty() || extents.back().end() < extent.lba)
        extents.push_back(extent);
    else
        extents.back().blocks = std::max(extents.back().end(), extent.end()) - extents.back().lba;
}

} // namespace coffer::workload
