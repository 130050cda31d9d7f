#pragma once

#include "models/kit/parameter.hpp"
#include "models/kit/statistic.hpp"

namespace coffer::memory {

/// How memory is protected, and what the engines that do it have in common, wherever they are.
struct Protection {
    /// All but `none` encrypt each line and give it a MAC. They differ in how they prove a counter fresh.
    enum class Scheme { none, macs, tree, hot_tree, in_dimm };

    Protection(const kit::Scope& scope, bool is_persistent)
        : persistent(is_persistent),
          scheme(scope, "protection", Scheme::none, {names.begin(), persistent ? names.end() : names.begin() + 3},
                 "Encryption and MACs, alone or with a tree", shapes()),
          aes_latency(scope, "aes.latency", 80ns, {1ns, 10us}, "Of the pad for a line; there is one unit"),
          hash_latency(scope, "hash.latency", 40ns, {1ns, 10us}, "Of a MAC, or of a tree node's digest"),
          counter_cache(scope, "counter_cache.size", 32_KiB, caches, "Write-through, 8 ways"),
          mac_cache(scope, "mac_cache.size", 32_KiB, caches, "Write-through, 8 ways"),
          tree_cache(scope, "tree.cache_size", 32_KiB, caches, "Of nodes, wherever the tree is kept; 8 ways"),
          pipelined(scope, "tree.pipelined", false,
                    "As many updates under way as there are levels, each level on a unit of its own"),
          counter_misses(scope, "counter_cache.misses", "count", "Counter blocks fetched"),
          mac_misses(scope, "mac_cache.misses", "count", "Blocks of MACs fetched"),
          tree_misses(scope, "tree.misses", "count", "Tree nodes fetched"),
          pads(scope, "aes.operations", "count", "Pads made"),
          hashes(scope, "hash.operations", "count", "MACs and digests made in the controller"),
          reencryptions(scope, "reencryptions", "count", "Pages encrypted anew as a minor counter overflowed") {}

    static constexpr kit::Range<Bytes> caches{1_KiB, 16_MiB};
    static constexpr std::size_t ways = 8;
    static constexpr std::array<std::string_view, 5> names{"none", "macs", "tree", "hot-tree", "in-dimm"};

    kit::Shapes shapes() const { return persistent ? kit::Shapes::storage : kit::Shapes::behaviour; }

    const bool persistent;
    kit::Choice<Scheme> scheme;
    kit::Param<Time> aes_latency, hash_latency;
    kit::Param<Bytes> counter_cache, mac_cache, tree_cache;
    kit::Flag pipelined;
    kit::Counter counter_misses, mac_misses, tree_misses, pads, hashes, reencryptions;
};

/// Why a line was not read or written. Empty if it was.
using Alarm = std::string_view;

} // namespace coffer::memory
