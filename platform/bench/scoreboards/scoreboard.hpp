#pragma once

#include "models/kit/recycler.hpp"
#include "models/kit/sparse_store.hpp"

#include <deque>
#include <list>
#include <map>
#include <optional>
#include <string>

namespace coffer::bench {

/// Knows what each sector may hold, by the rules that NVMe promises and no others:
///
/// - Commands in flight together take effect in any order, sector by sector.
/// - A write that fails or is cut short may or may not have taken effect.
/// - A write that has completed is what later reads see. It survives a cut once it is durable.
///
/// Most sectors have one possible content, and cost four bytes. Those in doubt also list their versions.
class Scoreboard {
public:
    static constexpr std::size_t sector_size = 512;
    using Digest = std::uint32_t;
    using Digests = kit::RecycledVector<Digest>;
    using Tick = std::uint64_t;

    struct Write {
        std::uint64_t first, end;
        Digests digests; ///< Empty for zeros
        Tick began, ended = ~Tick{};
        bool succeeded = false, durable = false;
        bool acknowledged = false; ///< Unlike `succeeded`, it outlasts a cut
    };
    using WriteTicket = std::shared_ptr<Write>;

    struct Read {
        struct Version {
            std::uint64_t first, end;
            WriteTicket write;
        };
        std::uint64_t first, end;
        Tick began;
        Digests settled;
        kit::RecycledVector<Version> versions;
    };
    using Reads = std::list<Read, kit::Recycling<Read>>;
    using ReadTicket = Reads::iterator;

    struct Verdict {
        std::uint64_t verified = 0;         ///< Sectors known to be right
        std::optional<std::uint64_t> wrong; ///< The first that is known not to be
        std::string versions;               ///< What that one was read as, and what it may hold
        /// The first that is right, but lacks a write that was acknowledged, since a cut came before that was durable.
        std::optional<std::uint64_t> lost;
    };

    explicit Scoreboard(std::uint64_t sectors);

    /// `key` tells contents apart that a drive encrypts under different keys: under another, they read as noise.
    WriteTicket begin_write(std::uint64_t first, ByteView data, unsigned key);
    /// For a write whose data the bench cannot find.
    WriteTicket begin_unseen_write(std::uint64_t first, std::uint64_t end);
    WriteTicket begin_write_of_zeros(std::uint64_t first, std::uint64_t end);
    WriteTicket begin_spoiling(std::uint64_t first, std::uint64_t end);
    /// Zeroes a range of any length. The sectors then count as never written.
    WriteTicket begin_zeroing(std::uint64_t first, std::uint64_t end);
    void end_write(const WriteTicket& write, bool succeeded, bool durable);

    Tick begin_flush() { return ++clock_; }
    /// A flush of these sectors has succeeded.
    void end_flush(Tick began, std::uint64_t first, std::uint64_t end);

    ReadTicket begin_read(std::uint64_t first, std::uint64_t end);
    /// `data` is empty if the read failed.
    Verdict end_read(ReadTicket read, ByteView data, unsigned key);

    /// Ends a read that was the source of an unseen write, which is yet to end. If the drive has copied sectors that
    /// stayed as they were, the write has their contents.
    void end_copy(ReadTicket source, const WriteTicket& write, unsigned key);

    /// These sectors, whatever they held, now have the words of a generator from a position on, under key 0. That takes
    /// no memory.
    void assume_generated(std::uint64_t first, std::uint64_t end, std::uint64_t position);
    /// How many sectors in a row, from this one on, were given data so and have not been trimmed since.
    std::uint64_t generated_from(std::uint64_t sector) const {
        const auto* range = generated_at(sector);
        return range != nullptr ? range->second.end - sector : 0;
    }

    /// All in flight is over, and whatever was not durable may be gone. The tickets are void.
    void power_cut();

    /// Whether a sector holds, or may hold, anything that was written.
    bool is_stored(std::uint64_t sector) const;
    /// For when software that the bench cannot see has had the drive. Sectors are then learnt as they are read.
    void forget_all();

    /// All that is known, as it is saved with a machine. Sectors in doubt count as unknown from then on.
    kit::SparseStore& saved_form();

private:
    struct Doubt {
        std::uint64_t end;
        bool settled_is_gone = false;
        kit::RecycledVector<WriteTicket> versions;
        /// So many of the first versions are replaced in the drive's cache. Only a cut can bring one back, so a read
        /// need not look at them, however often the sectors are rewritten between flushes.
        std::size_t superseded = 0;

        std::span<WriteTicket> current() { return std::span(versions).subspan(superseded); }
    };
    using Doubts = std::map<std::uint64_t, Doubt, std::less<>, kit::Recycling<std::pair<const std::uint64_t, Doubt>>>;

    struct Generated {
        std::uint64_t end, position;
    };

    WriteTicket begin(Write write);
    /// Zero unless the sector is in `generated_`.
    Digest generated_digest(std::uint64_t sector) const;
    const std::pair<const std::uint64_t, Generated>* generated_at(std::uint64_t sector) const;
    void forget_generated(std::uint64_t first, std::uint64_t end);
    /// Splits so that no entry straddles `first` or `end`, and returns the first from `first` on.
    Doubts::iterator isolate(std::uint64_t first, std::uint64_t end);
    /// Splits the entry that straddles one edge, given the first entry that begins there or later.
    Doubts::iterator split(Doubts::iterator after, std::uint64_t edge);
    void prune(std::uint64_t first, std::uint64_t end);
    void settle(std::uint64_t first, std::uint64_t end, const Write& write);
    Verdict judge(const Read& read, ByteView data, Digests found);
    void settle_by_reading(const Read& read, Digests seen);
    bool absent_is_unknown() const;

    std::uint64_t sectors_;
    kit::SparseStore settled_; ///< A digest for each sector, and then one that says what an absent digest means
    std::map<std::uint64_t, Generated> generated_; ///< By their first sectors. They count where a digest is absent.
    Doubts doubts_;
    std::deque<WriteTicket> not_durable_;
    Reads reads_;
    Tick clock_ = 0;
};

} // namespace coffer::bench
