#include "models/cpu/block_cache.hpp"

#include "models/cpu/memory_port.hpp"

namespace coffer::cpu {

BlockCache::BlockCache() {
    ops_.reserve(op_capacity);
    blocks_.reserve(block_capacity);
}

void BlockCache::add(std::span<const Op> ops, std::uint64_t mapping) {
    const std::uint64_t pc = ops.front().pc;
    Op* const first = &*ops_.insert(ops_.end(), ops.begin(), ops.end());
    const Block*& bucket = buckets_[bucket_of(pc, mapping)];
    blocks_.push_back({pc, mapping, first, bucket});
    bucket = &blocks_.back();
    // A block is shorter than a page, so it lies in two at most, and in one if its fetches are checked.
    pages_.insert({page_of(pc), page_of(ops.back().pc - 1), page_of(pc + mapping - mapping % page_size)});
}

bool BlockCache::covers(std::uint64_t first, std::uint64_t last) const {
    const auto page = pages_.lower_bound(page_of(first));
    return page != pages_.end() && *page <= page_of(last);
}

void BlockCache::visit(const std::function<void(Op& op, bool checked)>& visitor) {
    for (const Block& block : blocks_)
        for (Op* op = block.ops; op->handler != close_block; ++op)
            visitor(*op, block.mapping % page_size != 0);
}

void BlockCache::clear() {
    ops_.clear();
    blocks_.clear();
    buckets_.fill(nullptr);
    pages_.clear();
}

} // namespace coffer::cpu
