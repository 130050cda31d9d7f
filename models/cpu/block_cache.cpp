#include "models/cpu/block_cache.hpp"

#include "models/cpu/memory_port.hpp"

namespace coffer::cpu {

BlockCache::BlockCache() {
    ops_.reserve(op_capacity);
    blocks_.reserve(block_capacity);
}

void BlockCache::add(std::span<const Op> ops) {
    const std::uint64_t pc = ops.front().pc;
    Op* const first = &*ops_.insert(ops_.end(), ops.begin(), ops.end());
    const Block*& bucket = buckets_[bucket_of(pc)];
    blocks_.push_back({pc, first, bucket});
    bucket = &blocks_.back();
    // A block is shorter than a page, so it lies in two at most.
    pages_.insert({page_of(pc), page_of(ops.back().pc - 1)});
}

bool BlockCache::covers(std::uint64_t first, std::uint64_t last) const {
    const auto page = pages_.lower_bound(page_of(first));
    return page != pages_.end() && *page <= page_of(last);
}

void BlockCache::clear() {
    ops_.clear();
    blocks_.clear();
    buckets_.fill(nullptr);
    pages_.clear();
}

} // namespace coffer::cpu
