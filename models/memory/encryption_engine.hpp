#pragma once

#include "models/kit/parallel.hpp"
#include "models/memory/counter_store.hpp"
#include "models/memory/line_cipher.hpp"
#include "models/memory/observer.hpp"
#include "models/memory/open_tunnel_table.hpp"

namespace coffer::memory {

/// Encrypts each line in counter mode, and gives it a MAC over its address, counters and ciphertext. With FsEncr, a
/// file's line gets a second pad, under its file's key.
///
/// MACs are cached, and written through with the line. A page is locked while its metadata are fetched or changed, and
/// each change is made in one step, so the caches and the queue always agree.
class EncryptionEngine {
public:
    struct Write {
        Lines lines;
        bool foreign = false;    ///< They are stored as they are, and marked as another domain's
        bool holds_place = true; ///< In the write queue
        bool of_file = false;    ///< The address had the DF bit
    };
    /// Gives a page to a file, or with no handle takes it back. It then reads as zeros, unless it `keeps` its contents.
    struct Rebinding {
        std::uint64_t page;
        Handle handle;
        bool keeps = false;
    };

    /// `keys` is there if the layout has file counters.
    EncryptionEngine(const kit::Device& controller, const CounterStore::Plan& plan, Link& link, WriteQueue& queue,
                     Observer*& observer, OpenTunnelTable* keys);

    CryptoUnits units;
    kit::Medium secret; ///< The chip's, from which it derives its keys

    Freshness& freshness() { return counters_.freshness(); }

    /// Draws the secret if there is none yet, and recovers the counters and what proves them.
    kit::Task start(kit::Cursor& at);
    /// Forgets the secret and all metadata, so that `start` draws another. Only through kit::Power.
    void erase();

    /// Those in `sealed` are not plaintext: another domain's lines come as they are stored, and a file's that are not
    /// asked for as `of_file` keep their second pad.
    kit::Task read(Lines lines, LineSet& sealed, Alarm& alarm, kit::Cursor& at, bool of_file = false);
    /// Gets a write's metadata into the caches, while the writes before it have their turn. `foreign` is the page's.
    kit::Task prefetch(Write write, crypto::Lookup lookup, LineSet& foreign, kit::Cursor& at);
    /// One of these two at a time. It ends as the tuple is posted, and says when that will be durable.
    kit::Task write(Write write, Alarm& alarm, Time& durable, kit::Cursor& at);
    kit::Task rebind(Rebinding rebinding, Alarm& alarm, Time& durable, kit::Cursor& at);
    /// As `read`, with no time, no checks and no side effects.
    bool peek(Lines lines, LineSet& sealed, bool of_file = false);

private:
    using Tunnel = OpenTunnelTable::Tunnel;
    struct Metadata {
        PageCounters counters;
        std::array<Block, crypto::SplitCounters::lines / macs_per_block> macs; ///< Those that were gathered
        Time counters_ready{};
        Tunnel tunnel; ///< If the access is a file's
        Alarm alarm;
        crypto::Lookup lookup = crypto::Lookup::first;
        std::optional<kit::Branch> fetching_macs;

        std::uint64_t& mac_of(std::uint64_t line) {
            return macs[index_of(line) / macs_per_block][index_of(line) % macs_per_block];
        }
    };
    struct Contents {
        crypto::MetadataCache macs;
        LineCipher cipher;
    };
    /// A change of a page, as it is worked out.
    struct Update {
        Update(std::uint64_t changed, bool holds_place, kit::Flow flow) : page(changed) {
            tuple.holds_place = holds_place;
            tuple.flow = flow;
        }

        std::uint64_t page;
        Metadata metadata;
        Tuple tuple;
        std::size_t macs_end = 0; ///< In the tuple
        bool persists_counters = false;
        std::vector<PlacedBlock> others; ///< The plaintexts that were encrypted anew, beside those written
    };

    /// Of the page's counters, the MACs of the lines in `wanted`, and the key if the access is `of_file`.
    kit::Task gather(std::uint64_t page, LineSet wanted, bool of_file, Metadata& metadata, kit::Cursor& at);
    kit::Task await_counters_and_key(kit::Task loading, bool of_file, Metadata& metadata, kit::Cursor& at);
    kit::Task gather_macs(std::uint64_t page, LineSet wanted, Metadata& metadata, kit::Cursor& at);
    kit::Task find_macs_in_all(std::uint64_t page, unsigned first, unsigned last, Metadata& metadata, kit::Cursor& at);
    kit::Task find_macs(std::uint64_t page, unsigned block, Metadata& metadata, kit::Cursor& at);
    kit::Task fetch_macs(std::uint64_t address, Block& macs, kit::Cursor& at);
    std::uint64_t macs_address(std::uint64_t page, unsigned block) const;

    /// Each of these three puts lines and MACs in the update's tuple, and changes its counters.
    static void adopt(Lines lines, Update& update);
    void encrypt(Lines lines, Update& update, kit::Cursor& at);
    kit::Task reencrypt(std::optional<Lines> written, Handle owner, Tunnel tunnel, Update& update, kit::Cursor& at);
    void add_macs(LineSet lines, Update& update) const;
    /// Unless it raises the alarm, `post` must follow at once.
    kit::Task commit(Update& update, bool with_file_counters, kit::Cursor& at);
    Time post(Update& update);

    /// Those that read as zeros, whatever memory holds. Where pages can be shredded, a minor counter of zero says so.
    LineSet cleared_lines(const PageCounters& counters, LineSet among) const;
    /// Decrypts the `wanted` lines in place, but for those whose MACs do not match, which it returns.
    LineSet open(Lines lines, LineSet wanted, Metadata& metadata) const;
    /// Returns the ciphertext. Its MAC is in `metadata` once the batch is finished.
    PlacedBlock seal(const PlacedBlock& plaintext, const PageCounters& counters, const Tunnel& tunnel,
                     Metadata& metadata, crypto::Mac::Batch& macs) const;
    /// When the second pads of so many lines are ready, if they need any.
    Time file_pads(const Tunnel& tunnel, Time earliest, std::int64_t lines);

    const kit::Device& controller_;
    kit::Probe probe_{controller_, "engine"};
    Protection& protection_;
    const Layout& layout_;
    WriteQueue& queue_;
    Observer*& observer_;
    OpenTunnelTable* keys_;
    std::optional<TimedUnits> file_aes_;
    CounterStore counters_;
    kit::HeldUp<Contents> held_;
    kit::Powered<kit::Locks> page_locks_;
};

} // namespace coffer::memory
