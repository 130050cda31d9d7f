#pragma once

#include "models/memory/tree_walker.hpp"
#include "models/nvdimm/queue_dump.hpp"

namespace coffer::nvdimm {

/// iMIV's integrity verification engine (IVE): trusted logic on the module that keeps the tree over its counters, so
/// that no node crosses the link. It has no key to the data.
///
/// A write is checked, takes a place in the pending write request queue (PWRQ), and is acknowledged. Its new counters
/// and nodes are worked out in order, and are then committed together with the root and its sequence number. Reads see
/// the queue. Of the split tree cache, the upper levels are written to the media only when the power fails.
class IntegrityVerificationEngine {
public:
    /// What the engines of all the modules have in common.
    struct Spec {
        Spec(const kit::Scope& scope, memory::Protection& shared, std::size_t controller_entries);

        memory::Protection& protection;
        std::size_t reserve; ///< Further places, for what the controller's queue holds when the power fails
        kit::Number queue_entries, upper_levels;
        kit::Counter hashes, refused, damaged, dumped, overflowed;
        kit::TimeCounter hash_busy;
    };

    IntegrityVerificationEngine(const kit::Device& module, const memory::Layout& layout, Storage& storage, Spec& spec);

    /// Only once, until it is erased.
    void provision(const crypto::Key& pairing_key);
    /// Checks the upper levels, and finishes the writes that were saved at the last cut. A cut may interrupt it.
    kit::Task recover();
    /// Saves the queue and the upper levels.
    void power_down();
    /// Leaves it as it came from the factory; `recover` follows. Only through kit::Power, and when it is idle.
    void erase();
    bool is_idle() const { return held_->queue.empty(); }

    /// Each leaves the reply alone, and `ok` false, if it has nothing that it can sign.
    kit::Task pair(std::uint64_t challenge, Pairing& reply, bool& ok, kit::Cursor& at);
    bool read_counters(std::uint64_t address, std::uint64_t nonce, CounterReply& reply, kit::Cursor& at);
    kit::Task write(ByteView bytes, Acknowledgement& answer, bool& ok, kit::Cursor& at);

    /// Any block, unchecked, with the queued writes applied.
    Block read(std::uint64_t address, kit::Cursor& at);
    Block peek(std::uint64_t address) const;

    /// Speeds the simulator up for a walk from a page's counters, and changes nothing.
    void warm(std::uint64_t page, kit::SparseStore::Warm what) const;

    memory::StoredTree stored_tree() const { return walker_.stored(tree_, crypto::Mac(registers().own_key)); }
    /// Acknowledged, and not yet in their places on the media.
    std::uint64_t unfinished_writes() const { return registers().accepted - registers().applied; }

private:
    /// Non-volatile, on the chip.
    struct Registers {
        crypto::Key pairing_key, own_key;
        std::uint64_t accepted, applied; ///< Sequence numbers
        std::uint64_t dumped_up_to;
        QueueDump::Seal dump;
    };
    struct Entry {
        Packet packet;
        memory::Tuple tuple;
    };
    struct Contents {
        kit::RecycledDeque<Entry> queue;
        memory::PendingBlocks pending;        ///< The queue's tuples
        std::deque<Packet> late;              ///< Taken on hold-up energy, which is not spent on the tree
        std::map<std::uint64_t, Block> upper; ///< Nodes that are committed, but newer than the media's
        std::optional<QueueDump> dump;
        std::size_t kept = 0; ///< How many of the late ones had a place
        std::optional<crypto::Mac> link_key;
    };
    struct Volatile {
        kit::Places places;
        kit::Places entering; ///< So that a short write does not pass a long one
        kit::Places recovering;
        Time last_checked{}, last_ready{};
        bool has_lost_writes = false;
    };

    Registers registers() const;
    template <typename Change>
    void update_registers(Change change);
    QueueDump open_dump(QueueDump::Seal seal);
    /// The engine's own work is booked, and never suspends.
    kit::Cursor booking_from(Time start, kit::Flow flow = 0) const {
        return {module_.scheduler(), kit::Timing::loose, start, flow};
    }

    void check_upper_levels(kit::Cursor& at);
    kit::Task fetch(std::uint64_t address, Block& block, kit::Cursor& at);
    kit::Task fetch_leaf(const memory::Tree&, std::uint64_t leaf, PlacedBlock& block, kit::Cursor& at);
    void write_repaired(const PlacedBlock& node, Time time);
    void apply_late_writes(PlacedBlock& stored) const;
    /// False if the tree does not prove them.
    bool verified_counters(memory::TreeWalker::Path& path, memory::TreeWalker::Reach reach,
                           std::span<PlacedBlock> counters, kit::Cursor& at);
    kit::Task take_places(const Packet& packet, kit::Cursor& at);
    std::size_t places_for(const Packet& packet) const;
    void accept(Packet packet, kit::Cursor& at);
    void enqueue(Packet packet, bool intact, const kit::Cursor& from);
    kit::Task retire(const Entry& entry);
    void commit();
    void keep_late(Packet packet, kit::Cursor& at);
    bool is_upper(std::uint64_t address) const;

    const kit::Device& module_;
    memory::Layout layout_;
    Storage& storage_;
    Spec& spec_;
    kit::Medium registers_, root_;
    const memory::Tree tree_;
    memory::TimedUnits tree_units_, link_units_;
    kit::HeldUp<crypto::MetadataCache> nodes_;
    memory::TreeWalker walker_;
    kit::Probe probe_{module_, "ive"};
    kit::HeldUp<Contents> held_;
    kit::Powered<Volatile> live_;
};

} // namespace coffer::nvdimm
