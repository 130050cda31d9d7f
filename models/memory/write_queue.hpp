#pragma once

#include "models/kit/medium.hpp"
#include "models/kit/recycler.hpp"
#include "models/memory/digest_parity.hpp"
#include "models/memory/link.hpp"
#include "models/memory/pending_blocks.hpp"

namespace coffer::memory {

/// All that one write changes, which becomes durable together or not at all: the paper's security tuple.
struct Tuple {
    kit::RecycledVector<PlacedBlock> blocks; ///< Lines of data, their MACs, their counters, then tree nodes
    std::size_t lines = 0;                ///< Of data: none, those written, or a whole page when it is encrypted anew
    std::optional<PlacedBlock> root;      ///< At its address among the roots on the chip
    std::array<DigestChange, 2> parity{}; ///< For the chip's parity, if the tree has one; it changes with the root
    Time ready{};                         ///< When the last of it has been worked out
    std::uint64_t sequence = 0;           ///< The courier's
    bool holds_place = false;             ///< In the queue, which it gives back when it has been delivered
    kit::Flow flow = 0;
};

/// How tuples get to the modules. Unless a scheme has a protocol of its own, each block is one write.
class Courier {
public:
    explicit Courier(Link& link) : link_(link) {}
    Courier(const Courier&) = delete;
    Courier& operator=(const Courier&) = delete;
    virtual ~Courier() = default;

    /// Part of the change that makes the tuple durable.
    virtual void admit(Tuple&) {}
    /// Sending a tuple again does no harm.
    virtual kit::Task send(const Tuple& tuple, bool& delivered, kit::Cursor& at);
    virtual void give_up(const Tuple&) {}

protected:
    Link& link_;
};

/// For DRAM, which takes consecutive blocks of a page as one burst.
class BurstCourier : public Courier {
public:
    using Courier::Courier;
    kit::Task send(const Tuple& tuple, bool& delivered, kit::Cursor& at) override;

private:
    static bool continues(const PlacedBlock& block, const PlacedBlock& next);
    kit::Task send_in_bursts(const Tuple& tuple, bool& delivered, kit::Cursor& at);
};

/// The write pending queue (WPQ). Tuples become durable in the order in which they were posted, and stay until their
/// modules have them; reads are answered from here meanwhile. It is where the persistence domain begins: after a cut,
/// hold-up energy delivers what had become durable (asynchronous DRAM refresh, ADR).
class WriteQueue {
public:
    enum class Domain {
        none,       ///< The memory behind it is volatile
        queue,      ///< ADR: a tuple that is not ready at a cut is dropped
        everything, ///< eADR: it is finished
    };

    WriteQueue(const kit::Device& owner, Link& link, Domain domain);

    kit::Number entries;
    const kit::Trust trust; ///< Of what the controller keeps for as long as the memory keeps its contents
    /// Both may be replaced before the simulation starts.
    Courier* courier;
    std::function<void(const Tuple&)> became_durable = [](const Tuple&) {};

    /// A write of data holds a place from its arrival until its tuple is delivered, or it is refused.
    [[nodiscard]] auto take_place(kit::Cursor& at) { return live_->places.take(at); }
    void give_place_back(Time time) { live_->places.give(time); }

    /// Returns when it will be durable.
    Time post(Tuple tuple);
    /// Ends when all that was posted before has been delivered. The caller must be free to suspend.
    kit::Task drained(kit::Cursor& at);
    bool empty() const { return held_->entries.empty(); }

    const Block* find(std::uint64_t address) const { return held_->blocks.find(address); }
    bool has_any(Lines lines) const { return held_->blocks.has_any(lines); }
    /// From the queue, or else from the module.
    kit::Task read(std::uint64_t address, Block& block, kit::Cursor& at);
    kit::Task read_lines(Lines lines, kit::Cursor& at);
    bool peek(Lines lines);

    /// The trees' roots as they are durable. They change with the tuples.
    const kit::SparseStore& roots() const { return roots_; }
    /// Whether any tuple has ever changed one.
    bool has_roots() const { return roots_.next_present(0) < most_roots; }
    /// It lies after the roots, and is as durable as they are.
    DigestParity parity() const;
    /// These three only through kit::Power.
    void replace_first_root(const Block& root) { roots_.write(0, bytes_of(root)); }
    void replace_parity(const DigestParity& parity) { roots_.write(parity_offset, bytes_of(parity)); }
    void erase_roots() { roots_.clear(); }

private:
    static constexpr std::size_t most_roots = 4096;
    static constexpr std::uint64_t parity_offset = most_roots * line_size - DigestParity::size;
    static constexpr unsigned most_attempts = 4;

    struct Entry {
        explicit Entry(Tuple&& posted) : tuple(std::move(posted)) {}

        Tuple tuple;
        bool durable = false;
        bool answers_reads = false; ///< Its blocks are among the pending ones
    };
    struct Contents {
        kit::RecycledDeque<Entry> entries;
        PendingBlocks blocks;
    };
    struct Volatile {
        kit::Places places;
        kit::Semaphore retiring;
        Time last_ready{}, last_retired{};
    };

    kit::Task drain(Entry& entry);
    void make_durable(Entry& entry);
    kit::Task deliver(const Entry& entry, kit::Cursor at);
    void hold_up();

    const kit::Device& owner_;
    Link& link_;
    Domain domain_;
    Courier block_by_block_{link_};
    BurstCourier in_bursts_{link_};
    kit::Medium roots_;
    kit::Probe probe_{owner_, "wpq"};
    kit::HeldUp<Contents> held_;
    kit::Powered<Volatile> live_;
};

} // namespace coffer::memory
