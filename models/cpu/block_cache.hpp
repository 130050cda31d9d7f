#pragma once

#include "models/cpu/isa.hpp"

#include <array>
#include <cstdint>
#include <functional>
#include <set>
#include <vector>

namespace coffer::cpu {

/// A decoded instruction in its place in a block.
///
/// A block is a run of consecutive instructions, which a taken branch leaves early. It is closed by one more op that
/// stands for the address after it, so `op[1]` always holds the next pc and the counts that include `op`.
struct Op {
    Handler handler;
    Op* link; ///< The block that it jumps to, once known
    std::uint64_t pc;
    Instruction instruction;
    /// What the block's earlier ops add up to, so that counting is done once, on leaving the block.
    std::uint32_t retired : 8, cycles : 24;
};

/// Decoded blocks by address, in a bounded space. Blocks point at each other, so they are only ever dropped together.
///
/// A block also has a *mapping*: the offset from its pc to its physical address, plus the Mmu::mode that it was decoded
/// for. So it is found only while that mapping holds, and need not be dropped when page tables or privileges change.
class BlockCache {
public:
    static constexpr unsigned longest_block = 64;

    BlockCache();
    BlockCache(const BlockCache&) = delete;
    BlockCache& operator=(const BlockCache&) = delete;

    Op* find(std::uint64_t pc, std::uint64_t mapping) const {
        for (const Block* block = buckets_[bucket_of(pc, mapping)]; block != nullptr; block = block->next)
            if (block->pc == pc && block->mapping == mapping)
                return block->ops;
        return nullptr;
    }

    /// Whether another block may not fit.
    bool full() const { return ops_.size() + longest_block + 1 > op_capacity || blocks_.size() == block_capacity; }

    /// Copies in a block, with its closing op.
    void add(std::span<const Op> ops, std::uint64_t mapping);

    /// Whether any code came from the pages of a range, virtual or physical.
    bool covers(std::uint64_t first, std::uint64_t last) const;

    /// Shows each instruction's op, and whether it was decoded for checked code.
    void visit(const std::function<void(Op& op, bool checked)>& visitor);

    void clear();

private:
    struct Block {
        std::uint64_t pc, mapping;
        Op* ops;
        const Block* next;
    };
    static constexpr std::size_t op_capacity = 1 << 18;
    static constexpr std::size_t block_capacity = op_capacity / 8;
    static constexpr std::size_t bucket_count = 8192;

    static std::size_t bucket_of(std::uint64_t pc, std::uint64_t mapping) { return (pc + mapping) / 2 % bucket_count; }

    // Both vectors are reserved once: nothing in them moves, and the host backs only the part in use.
    std::vector<Op> ops_;
    std::vector<Block> blocks_;
    std::array<const Block*, bucket_count> buckets_{};
    std::set<std::uint64_t> pages_;
};

} // namespace coffer::cpu
