#pragma once

#include "models/crypto/counter_mode.hpp"
#include "models/crypto/metadata_cache.hpp"
#include "models/memory/freshness.hpp"
#include "models/memory/observer.hpp"

namespace coffer::memory {

/// Encrypts each line in counter mode, and gives it a MAC over its address, counter and ciphertext.
///
/// Counters and MACs are cached, and written through with the line. A page is locked while its metadata are fetched or
/// changed, and each change is made in one step, so the caches and the queue always agree.
class EncryptionEngine {
public:
    using MakeFreshness = std::function<std::unique_ptr<Freshness>(const Freshness::Means&)>;

    EncryptionEngine(const kit::Device& controller, Protection& protection, Link& link, WriteQueue& queue,
                     Observer*& observer, const MakeFreshness& make_freshness);

    /// Draws the chip's secret if it has none yet, and has the scheme recover.
    kit::Task start(kit::Cursor& at);

    kit::Task read(std::uint64_t line, Block& plaintext, Alarm& alarm, kit::Cursor& at);
    /// Gets a write's metadata into the caches, while the writes before it have their turn.
    kit::Task prefetch(std::uint64_t line, kit::Cursor& at);
    /// One at a time. It ends as the tuple is posted, and says when that will be durable.
    kit::Task write(std::uint64_t line, const Block& plaintext, Alarm& alarm, Time& durable, kit::Cursor& at);
    /// With no time, no checks and no side effects.
    bool peek(std::uint64_t line, Block& plaintext);

private:
    struct Metadata {
        crypto::SplitCounters counters;
        Block macs;
        Time counters_ready;
        Alarm alarm;
    };
    struct Contents {
        crypto::MetadataCache counters, macs;
        crypto::CounterMode cipher;
        crypto::Mac mac;
    };
    /// A page as it is before a new major counter.
    struct Page {
        std::array<Block, crypto::SplitCounters::lines> lines;
        std::array<Block, crypto::SplitCounters::lines / macs_per_block> macs;
    };
    using Plaintexts = std::vector<PlacedBlock>;

    kit::Task gather(std::uint64_t line, Metadata& metadata, kit::Cursor& at);
    kit::Task fetch_macs(std::uint64_t line, Block& macs, kit::Cursor& at);
    kit::Task reencrypt(const PlacedBlock& written, const crypto::SplitCounters& counters, Tuple& tuple,
                        Plaintexts& plaintexts, kit::Cursor& at);

    /// The pad is made while the line is on its way. Nothing if the MAC does not match.
    std::optional<Block> open(const PlacedBlock& ciphertext, crypto::Counter counter, const Block& macs,
                              Time counter_ready, kit::Cursor& at);
    /// Returns the ciphertext, puts its MAC among `macs`, and moves `done` to the end of the work if that is later.
    PlacedBlock seal(const PlacedBlock& plaintext, crypto::Counter counter, Block& macs, Time start, Time& done);
    std::uint64_t mac_of(const PlacedBlock& ciphertext, crypto::Counter counter) const;

    const kit::Device& controller_;
    Protection& protection_;
    const Layout& layout_;
    WriteQueue& queue_;
    Observer*& observer_;
    kit::Medium secret_;
    TimedUnits aes_unit_, hash_units_;
    std::unique_ptr<Freshness> freshness_;
    kit::HeldUp<Contents> held_;
    kit::Powered<kit::Locks> page_locks_;
};

} // namespace coffer::memory
