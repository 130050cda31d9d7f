#pragma once

#include "models/crypto/mac.hpp"
#include "models/crypto/metadata_cache.hpp"
#include "models/memory/alarm.hpp"
#include "models/memory/protection.hpp"
#include "models/memory/timed_units.hpp"
#include "models/memory/write_queue.hpp"

namespace coffer::memory {

/// Reads the modules through, as a recovery does.
struct Scanner {
    Time time_per_block;
    /// Calls `visit` for the blocks in a range that are not blank. The others are charged for, but not visited.
    std::function<void(std::uint64_t first, std::uint64_t end, const std::function<void(const PlacedBlock&)>& visit)>
        scan;
};

/// How the encryption engine knows that a block of counters is the latest, which is all that the schemes differ in.
/// This base takes the memory's word for it, and so lets an old line be put back together with its old metadata.
class Freshness {
public:
    /// What the controller lends a scheme.
    struct Means {
        const kit::Device& controller;
        Protection& protection;
        Link& link;
        WriteQueue& queue;
        TimedUnits& hash_units;
        crypto::MetadataCache& node_cache;
        const Scanner& scanner;
        /// A block of counters as the chip has it, which may be newer than memory's; or null.
        std::function<const Block*(std::uint64_t address)> cached_counters;
    };
    /// A page's counters, its file counters, or both. The latter two are only for a scheme that FsEncr can use.
    using Leaves = std::span<PlacedBlock>;

    explicit Freshness(const Means& means) : means_(means) {}
    Freshness(const Freshness&) = delete;
    Freshness& operator=(const Freshness&) = delete;
    virtual ~Freshness() = default;

    /// At each power-on, before any access. `secret` is the chip's, to derive keys from.
    virtual kit::Task recover(const crypto::Mac& /*secret*/, kit::Cursor&) { return {}; }

    /// No write to the page is made while this is under way.
    virtual kit::Task fetch(std::uint64_t /*page*/, Leaves leaves, Alarm&, kit::Cursor& at) {
        return means_.queue.read(leaves.front().address, leaves.front().block, at);
    }

    /// Adds to a tuple whatever will prove the page's new counters. One is under way at a
    /// time, and unless it raises the alarm the tuple is posted as soon as it ends.
    virtual kit::Task cover(std::uint64_t /*page*/, Leaves, Tuple&, Alarm&, kit::Cursor&) { return {}; }

    /// All that another chip needs, beside the secret, to know what is fresh. It is blank until something is written,
    /// and is replaced only through kit::Power.
    virtual Block anchor() const {
        Block root;
        means_.queue.roots().read(0, bytes_of(root));
        return root;
    }
    virtual void replace_anchor(const Block& root) { means_.queue.replace_first_root(root); }
    /// Leaves in the modules what would help another chip to recover them, once all writes have stopped.
    virtual kit::Task prepare_export(kit::Cursor&) { return {}; }

    /// Forgets all, as the modules are erased; `recover` follows. Only through kit::Power, with no access under way.
    virtual void erase() {}

protected:
    const Layout& layout() const { return means_.link.layout(); }

    Means means_;
};

} // namespace coffer::memory
