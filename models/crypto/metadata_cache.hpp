#pragma once

#include "models/crypto/block.hpp"
#include "models/kit/lru_cache.hpp"

#include <optional>

namespace coffer::crypto {

/// An on-chip cache of counters, MACs or tree nodes, least recently used first out. It holds their real bytes.
class MetadataCache {
public:
    MetadataCache(Bytes size, std::size_t ways) : lines_(size.count / block_size, ways) {}

    Bytes size() const { return {lines_.size() * block_size}; }

    const Block* find(std::uint64_t address) {
        const Line* line = lines_.find(address / block_size);
        return line ? &line->block : nullptr;
    }

    /// The same, without counting as a use.
    const Block* peek(std::uint64_t address) const {
        const Line* line = lines_.peek(address / block_size);
        return line ? &line->block : nullptr;
    }

    /// To change a block that is here, without counting as a use.
    Block& at(std::uint64_t address) { return const_cast<Block&>(*peek(address)); }

    /// Returns the dirty block that had to make room, if one did.
    std::optional<PlacedBlock> put(std::uint64_t address, const Block& block, bool dirty = false) {
        std::optional<PlacedBlock> evicted;
        writes_back_ |= dirty;
        if (Line* line = lines_.find(address / block_size))
            *line = {block, dirty};
        else
            lines_.insert(address / block_size, {block, dirty}, [&](std::uint64_t key, const Line& victim) {
                if (writes_back_ && victim.dirty)
                    evicted = {key * block_size, victim.block};
            });
        return evicted;
    }

    /// Of a clean block.
    void forget(std::uint64_t address) { lines_.erase(address / block_size); }

private:
    struct Line {
        Block block{};
        bool dirty = false;
    };

    kit::LruCache<Line> lines_;
    bool writes_back_ = false; ///< Until a block has been dirty, the host need not wait to see a victim
};

} // namespace coffer::crypto
