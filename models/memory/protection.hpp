#pragma once

#include "models/crypto/cache_counts.hpp"
#include "models/kit/parameter.hpp"

#include <optional>

namespace coffer::memory {

/// How memory is protected, and what the engines that do it have in common, wherever they are.
struct Protection {
    /// All but `none` encrypt each line and give it a MAC. They differ in how they prove a counter fresh.
    enum class Scheme { none, macs, tree, hot_tree, in_dimm };

    /// Where the counters may lag behind their lines, and what is cached with what.
    struct Counters {
        explicit Counters(const kit::Scope& scope)
            : stop_loss(scope, "counters.stop_loss", 1, {1, 16},
                        "Counters go to memory with every so many writes of a line; Osiris recovers the rest",
                        kit::Shapes::storage),
              shared_cache(scope, "metadata_cache.size", 0_B, {0_B, caches.most},
                           "One cache of counters and tree nodes, 8 ways; with 0, each kind has its own") {
            kit::Gauge(scope, "counters.recovered", "count",
                       "Minor counters that Osiris found to lag, in the whole run",
                       [this] { return static_cast<double>(recovered); });
        }

        kit::Number stop_loss;
        kit::Param<Bytes> shared_cache;
        std::uint64_t recovered = 0;
    };

    /// FsEncr's second layer. The usual values are the paper's.
    struct Files {
        explicit Files(const kit::Scope& scope)
            : counter_cache(scope, "files.counter_cache.size", 32_KiB, caches, "Of file counters; 8 ways"),
              spill_size(scope, "files.spill.size", 1_MiB, {4_KiB, 64_MiB},
                         "Of each module, for the keys of open files: 32 bytes each", kit::Shapes::storage),
              table_entries(scope, "files.ott.entries", 1024, {1, 65'536}, "Keys in the Open Tunnel Table"),
              table_latency(scope, "files.ott.latency", 20ns, {0ns, 10us}, "Of a search of it"),
              counter_counts(scope, "files.counter_cache", "Blocks of file counters"),
              table_counts(scope, "files.ott", "Keys"),
              pads(scope, "files.aes.operations", "count", "Pads made under files' keys, by a second unit"),
              stamps(scope, "files.stamps", "count", "Pages given to a file"),
              shreds(scope, "files.shreds", "count", "Pages taken from one"),
              aes_busy(scope, "files.aes.busy_ns", "Of the unit that makes the pads under files' keys") {}

        std::uint64_t spill_bytes() const { return spill_size->count - spill_size->count % (4_KiB).count; }

        kit::Param<Bytes> counter_cache, spill_size;
        kit::Number table_entries;
        kit::Param<Time> table_latency;
        crypto::CacheCounts counter_counts, table_counts;
        kit::Counter pads, stamps, shreds;
        kit::TimeCounter aes_busy;
    };

    Protection(const kit::Scope& scope, bool is_persistent)
        : persistent(is_persistent),
          scheme(scope, "protection", Scheme::none, {names.begin(), persistent ? names.end() : names.begin() + 3},
                 "Encryption and MACs, alone or with a tree", shapes()),
          aes_latency(scope, "aes.latency", 80ns, {1ns, 10us}, "Of the pad for a line; there is one unit"),
          hash_latency(scope, "hash.latency", 40ns, {1ns, 10us}, "Of a MAC, or of a tree node's digest"),
          counter_cache(scope, "counter_cache.size", 32_KiB, caches, "8 ways"),
          mac_cache(scope, "mac_cache.size", 32_KiB, caches, "Write-through, 8 ways"),
          tree_cache(scope, "tree.cache_size", 32_KiB, caches, "Of nodes, wherever the tree is kept; 8 ways"),
          pipelined(scope, "tree.pipelined", false,
                    "As many updates under way as there are levels, each level on a unit of its own"),
          counter_counts(scope, "counter_cache", "Counter blocks"), mac_counts(scope, "mac_cache", "Blocks of MACs"),
          tree_counts(scope, "tree_cache", "Tree nodes"), pads(scope, "aes.operations", "count", "Pads made"),
          hashes(scope, "hash.operations", "count", "MACs and digests made in the controller"),
          reencryptions(scope, "reencryptions", "count", "Pages encrypted anew as a minor counter overflowed"),
          repairs(scope, "tree.repairs", "count", "Tree nodes that failed their check, and were worked out again"),
          aes_busy(scope, "aes.busy_ns", "Of the AES unit"),
          hash_busy(scope, "hash.busy_ns", "Of the controller's hash units") {
        if (persistent)
            add_for_persistent_memory(scope);
    }

    std::uint64_t stop_loss() const { return counters ? *counters->stop_loss : 1; }

    static constexpr kit::Range<Bytes> caches{1_KiB, 16_MiB};
    static constexpr std::size_t ways = 8;
    static constexpr std::array<std::string_view, 5> names{"none", "macs", "tree", "hot-tree", "in-dimm"};

    kit::Shapes shapes() const { return persistent ? kit::Shapes::storage : kit::Shapes::behaviour; }

    const bool persistent;
    kit::Choice<Scheme> scheme;
    kit::Param<Time> aes_latency, hash_latency;
    kit::Param<Bytes> counter_cache, mac_cache, tree_cache;
    kit::Flag pipelined;
    crypto::CacheCounts counter_counts, mac_counts, tree_counts;
    kit::Counter pads, hashes, reencryptions, repairs;
    kit::TimeCounter aes_busy, hash_busy;
    std::optional<Counters> counters; ///< If it is persistent
    std::optional<Files> files;

private:
    void add_for_persistent_memory(const kit::Scope& scope) {
        if (const Bytes size = *counters.emplace(scope).shared_cache; size != 0_B && size < caches.least)
            throw kit::InputError("{}: {} is too small; use 0, or at least {}", scope.qualified("metadata_cache.size"),
                                  kit::to_text(size), kit::to_text(caches.least));
        if (*kit::Choice(scope, "files.encryption", false, {"none", "fsencr"}, "A second pad for the lines of files",
                         shapes()))
            files.emplace(scope);
        if (files && *scheme != Scheme::tree && *scheme != Scheme::in_dimm)
            throw kit::InputError("{} relies on a whole tree; set {} to tree or in-dimm",
                                  scope.qualified("files.encryption"), scope.qualified("protection"));
        if (stop_loss() > 1 && *scheme != Scheme::tree)
            throw kit::InputError("{} relies on a tree in the controller; use 1, or set {} to tree",
                                  scope.qualified("counters.stop_loss"), scope.qualified("protection"));
    }
};

} // namespace coffer::memory
