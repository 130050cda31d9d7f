#pragma once

#include "models/secure_memory/alarm.hpp"
#include "models/secure_memory/tree_walker.hpp"

namespace coffer::nvdimm {
class Module;
}

namespace coffer::memory {

/// Reads the modules through, as a recovery does.
struct Scanner {
    std::function<Time()> time_per_block;
    /// Calls `visit` for the blocks in a range that are not blank. The others are charged for, but not visited.
    std::function<void(std::uint64_t first, std::uint64_t end, const std::function<void(const PlacedBlock&)>& visit)>
        scan;
};

/// What the controller lends its integrity policy.
struct PolicyDependencies {
    const kit::Device& controller; ///< Whose name the policy's parameters and statistics get
    Protection& protection;
    Link& link;
    WriteQueue& queue;
    TimedUnits& hash_units;
    MetadataCache& node_cache;
    std::size_t cache_slots; ///< Of the caches of counters and tree nodes together
    const Scanner& scanner;  ///< Empty for DRAM
    /// A block of counters as the chip has it, which may be newer than memory's; or null.
    std::function<const Block*(std::uint64_t address)> cached_counters;
};

/// The way from a page's counters to a root, as `coffer inspect` checks it and an attacker finds it.
struct StoredPath {
    std::string title;
    StoredTree stored;
    std::uint64_t leaf;
    std::optional<unsigned> module = {}; ///< If the tree is one module's, and so has its addresses
    const char* if_invalidated = "invalidated: a write under it could not be proved";
    bool is_whole_after_recovery = true; ///< Or else nodes that do not persist may lag even then
};

/// How the encryption engine knows that a block of counters is the latest, which is all that most schemes differ in.
/// This base takes the memory's word for it, and so lets an old line be put back together with its old metadata.
class IntegrityPolicy {
public:
    using Dependencies = PolicyDependencies;
    /// A page's counters, its domain's counters, or both. The latter two come only if the scheme covers them.
    using Leaves = std::span<PlacedBlock>;

    explicit IntegrityPolicy(const Dependencies& chip) : chip_(chip) {}
    IntegrityPolicy(const IntegrityPolicy&) = delete;
    IntegrityPolicy& operator=(const IntegrityPolicy&) = delete;
    virtual ~IntegrityPolicy() = default;

    /// Reads the leaves, which have missed the cache, and checks them. No write to the page is made meanwhile.
    virtual kit::TaskOf<Alarm> verify(std::uint64_t page, Leaves leaves, kit::Cursor& at);
    /// Adds to a write set whatever will prove the page's new counters. One is under way at a time, and unless it
    /// raises an alarm the set is posted as soon as it ends.
    virtual kit::TaskOf<Alarm> update(std::uint64_t /*page*/, Leaves, WriteSet&, kit::Cursor&) { return {}; }
    /// At each power-on, before any access. `secret` is the chip's, to derive keys from. A cut may interrupt it.
    virtual kit::Task recover(const crypto::Mac& /*secret*/, kit::Cursor&) { return {}; }
    /// Forgets all, as the modules are erased; `recover` follows. Only through kit::Power, with no access under way.
    virtual void erase() {}

    /// Whoever is to be told what enters and leaves the caches of counters and tree nodes.
    virtual CacheListener* cache_listener() { return nullptr; }
    /// Once for each module of persistent memory, as it is built: for a policy that puts logic on it.
    virtual void equip(nvdimm::Module&) {}
    /// With no time and no side effects, and also with the power off. The first is that of the main tree.
    virtual std::vector<StoredPath> describe_paths(std::uint64_t /*page*/, const crypto::Mac& /*secret*/) const {
        return {};
    }

    /// All that another chip needs, beside the secret, to take the modules over. It is blank until something is
    /// written, and is replaced only through kit::Power.
    virtual Block root() const;
    virtual void replace_root(const Block& replacement) { chip_.queue.replace_first_root(replacement); }
    /// Leaves in the modules what would help another chip to recover them, once all writes have stopped.
    virtual kit::Task prepare_export(kit::Cursor&) { return {}; }

protected:
    const Layout& layout() const { return chip_.link.layout(); }
    /// All at once, and unchecked.
    kit::Task read_leaves(Leaves leaves, kit::Cursor& at) const;

    Dependencies chip_;
};

} // namespace coffer::memory
