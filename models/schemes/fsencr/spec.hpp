#pragma once

#include "models/secure_memory/protection.hpp"

namespace coffer::fsencr {

/// FsEncr's parameters and statistics. The defaults are the paper's.
struct Spec {
    explicit Spec(const kit::Scope& scope)
        : counter_cache(scope, "files.counter_cache.size", 32_KiB, memory::Protection::caches,
                        "Capacity of the cache of file counters, which is 8-way set-associative"),
          spill_size(scope, "files.spill.size", 1_MiB, {4_KiB, 64_MiB},
                     "Space in each module for the keys of open files, which take 32 bytes each", kit::Shapes::storage),
          table_entries(scope, "files.ott.entries", 1024, {1, 65'536}, "Keys that the Open Tunnel Table can hold"),
          table_latency(scope, "files.ott.latency", 20ns, {0ns, 10us},
                        "Time to look up a key in the Open Tunnel Table"),
          counter_counts(scope, "files.counter_cache", "the cache of file counters"),
          table_counts(scope, "files.ott", "the Open Tunnel Table"),
          pads(scope, "files.aes.operations", "count", "Pads made under files' keys, by a second AES unit"),
          stamps(scope, "files.stamps", "count", "Pages given to a file by the stamp command"),
          shreds(scope, "files.shreds", "count", "Pages taken from a file, and made unreadable, by the shred command"),
          aes_busy(scope, "files.aes.busy_ns", "Time for which the AES unit for files' keys was busy") {}

    kit::Param<Bytes> counter_cache, spill_size;
    kit::Number table_entries;
    kit::Delay table_latency;
    crypto::CacheCounts counter_counts, table_counts;
    kit::Counter pads, stamps, shreds;
    kit::TimeCounter aes_busy;
};

} // namespace coffer::fsencr
