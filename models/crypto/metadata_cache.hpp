#pragma once

#include "models/crypto/block.hpp"
#include "models/kit/tag_array.hpp"

namespace coffer::crypto {

/// An on-chip cache of counters, MACs or tree nodes, least recently used first out. It holds their real bytes.
class MetadataCache {
public:
    MetadataCache(Bytes size, std::size_t ways) : tags_(size.count / block_size, ways), lines_(tags_.size()) {}

    Bytes size() const { return {lines_.size() * block_size}; }

    const Block* find(std::uint64_t address) {
        const auto slot = tags_.find(address / block_size);
        if (!slot)
            return nullptr;
        tags_.touch(*slot);
        return &lines_[*slot].block;
    }

    /// The same, without counting as a use.
    const Block* peek(std::uint64_t address) const {
        const auto slot = tags_.find(address / block_size);
        return slot ? &lines_[*slot].block : nullptr;
    }

    /// Returns the dirty block that had to make room, if one did.
    std::optional<PlacedBlock> put(std::uint64_t address, const Block& block, bool dirty = false) {
        const std::uint64_t key = address / block_size;
        std::optional<PlacedBlock> evicted;
        auto slot = tags_.find(key);
        if (!slot && lines_[*(slot = tags_.victim(key))].dirty)
            evicted = {*tags_.key_at(*slot) * block_size, lines_[*slot].block};
        tags_.fill(*slot, key);
        lines_[*slot] = {block, dirty};
        return evicted;
    }

    /// Of a clean block.
    void forget(std::uint64_t address) {
        if (const auto slot = tags_.find(address / block_size))
            tags_.erase(*slot);
    }

private:
    struct Line {
        Block block{};
        bool dirty = false;
    };

    kit::TagArray tags_;
    std::vector<Line> lines_;
};

} // namespace coffer::crypto
