#pragma once

#include "models/crypto/counter_mode.hpp"
#include "models/kit/device.hpp"
#include "models/memory/alarm.hpp"
#include "models/memory/page_counters.hpp"
#include "models/memory/protection.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

namespace coffer::memory {

/// The keys of open files: FsEncr's Open Tunnel Table (OTT), and its spill region in memory.
///
/// Each key is written to the region as it is installed, so the table is only a cache of that, and an eviction can lose
/// nothing. The region's lines are protected as any others, and are also encrypted under an OTT key. That is drawn at
/// each power-on, so no file's key outlasts the power.
class OpenTunnelTable {
public:
    /// The lines that software cannot address.
    struct Region {
        std::uint64_t base, size;
        std::function<kit::Task(PlacedBlock&, Alarm&, kit::Cursor&)> read, write;
        std::function<bool(PlacedBlock&)> peek;
    };
    struct Tunnel {
        std::optional<crypto::CounterMode> key; ///< None if it is not installed
        Time ready{};                           ///< When the search ended

        const crypto::CounterMode* pads() const { return key ? &*key : nullptr; }
    };

    OpenTunnelTable(const kit::Device& controller, Protection::Files& spec, Region region);

    /// At each power-on, and after a secure erase. It then has no keys.
    void start();

    /// It waits only if the key is not on the chip.
    kit::Task find(Handle handle, crypto::Lookup lookup, Tunnel& tunnel, Alarm& alarm, kit::Cursor& at);
    /// With no time and no side effects.
    Tunnel peek(Handle handle) const;

    /// Installs a key or, with none, removes it; one change at a time. It clears `fits` if the key's set is full.
    kit::Task change(Handle handle, std::optional<crypto::Key> key, bool& fits, Alarm& alarm, kit::Cursor& at);

    /// For a scenario in which keys leak.
    std::optional<crypto::Key> key_on_chip(Handle handle) const;

private:
    static constexpr std::size_t lines_per_set = 4;

    struct Entry {
        Handle handle;
        crypto::Key key;
    };
    /// One line of the region, of which the middle is encrypted.
    struct Spill {
        std::uint64_t nonce;
        struct {
            std::array<Entry, 2> entries;
            std::uint64_t reserved;
        } secret;
        std::uint64_t tag;

        Entry* find(Handle handle);
    };
    struct Cached {
        crypto::Key key;
        crypto::CounterMode pads;
        std::uint64_t used;
    };
    struct Contents {
        boost::unordered_flat_map<Handle, Cached> table;
        crypto::CounterMode cipher;
        crypto::Mac mac;
        std::uint64_t uses = 0, changes = 0;
    };

    std::uint64_t set_of(Handle handle) const;
    /// One that was not sealed since the power came on is empty.
    Spill open(const PlacedBlock& line) const;
    PlacedBlock seal(std::uint64_t address, Spill spill);
    kit::Task fetch(Handle handle, Tunnel& tunnel, Alarm& alarm, kit::Cursor& at);
    void keep(const Entry& entry);

    const kit::Device& controller_;
    Protection::Files& spec_;
    Region region_;
    kit::HeldUp<Contents> held_;
};

} // namespace coffer::memory
