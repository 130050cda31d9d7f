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

    struct Write {
        Lines lines;
        bool foreign = false;    ///< They are stored as they are, and marked as another domain's
        bool holds_place = true; ///< In the write queue
    };

    EncryptionEngine(const kit::Device& controller, Protection& protection, bool has_domains, Link& link,
                     WriteQueue& queue, Observer*& observer, const MakeFreshness& make_freshness);

    CryptoUnits units;

    /// Draws the chip's secret if it has none yet, and has the scheme recover.
    kit::Task start(kit::Cursor& at);

    /// Those that are `foreign` come as they are stored.
    kit::Task read(Lines lines, LineSet& foreign, Alarm& alarm, kit::Cursor& at);
    /// Gets a write's metadata into the caches, while the writes before it have their turn. `foreign` is the page's.
    kit::Task prefetch(Write write, LineSet& foreign, kit::Cursor& at);
    /// One at a time. It ends as the tuple is posted, and says when that will be durable.
    kit::Task write(Write write, Alarm& alarm, Time& durable, kit::Cursor& at);
    /// As `read`, with no time, no checks and no side effects.
    bool peek(Lines lines, LineSet& foreign);

private:
    struct Metadata {
        crypto::SplitCounters counters;
        std::array<Block, crypto::SplitCounters::lines / macs_per_block> macs; ///< Those that were gathered
        Time counters_ready;
        Alarm alarm;

        std::uint64_t& mac_of(std::uint64_t line) {
            return macs[index_of(line) / macs_per_block][index_of(line) % macs_per_block];
        }
    };
    struct Contents {
        crypto::MetadataCache counters, macs;
        crypto::CounterMode cipher;
        crypto::Mac mac;
    };
    using Plaintexts = std::vector<PlacedBlock>;

    /// Of the page's counters, and the MACs of the lines in `wanted`.
    kit::Task gather(std::uint64_t page, LineSet wanted, Metadata& metadata, kit::Cursor& at);
    kit::Task gather_macs(std::uint64_t page, LineSet wanted, Metadata& metadata, kit::Cursor& at);
    kit::Task fetch_macs(std::uint64_t address, Block& macs, kit::Cursor& at);
    std::uint64_t macs_address(std::uint64_t page, unsigned block) const;

    /// Each of these three puts a write's lines and MACs in its tuple, and changes the counters.
    static void adopt(Lines lines, Metadata& metadata, Tuple& tuple);
    void encrypt(Lines lines, Metadata& metadata, Tuple& tuple, kit::Cursor& at);
    kit::Task reencrypt(Lines lines, Metadata& metadata, Tuple& tuple, Plaintexts& others, kit::Cursor& at);
    void add_macs(std::uint64_t page, LineSet lines, const Metadata& metadata, Tuple& tuple) const;

    /// In place. False if the MAC does not match.
    bool open(std::uint64_t line, Block& text, Metadata& metadata) const;
    /// Returns the ciphertext, and records its MAC.
    PlacedBlock seal(const PlacedBlock& plaintext, crypto::Counter counter, Metadata& metadata) const;
    std::uint64_t mac_of(const PlacedBlock& ciphertext, crypto::Counter counter) const;

    const kit::Device& controller_;
    Protection& protection_;
    bool has_domains_;
    const Layout& layout_;
    WriteQueue& queue_;
    Observer*& observer_;
    kit::Medium secret_;
    std::unique_ptr<Freshness> freshness_;
    kit::HeldUp<Contents> held_;
    kit::Powered<kit::Locks> page_locks_;
};

} // namespace coffer::memory
