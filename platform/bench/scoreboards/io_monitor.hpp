#pragma once

#include "firmware/abi/mailbox.h"
#include "firmware/abi/nvme_data.h"
#include "platform/bench/scoreboards/findings.hpp"
#include "platform/bench/scoreboards/scoreboard.hpp"
#include "platform/bench/scoreboards/write_trail.hpp"

namespace coffer::bench {

/// What the drives say of themselves in Identify.
struct DriveIdentity {
    std::uint64_t sectors = 0; ///< Of 512 bytes, in the first namespace
    bool volatile_cache = false;
    bool encrypts = false;
};

/// Reads the NVMe commands that pass between host software and the driver, and keeps the scoreboard by them.
/// It only observes: software gets whatever the drive gave it.
class IoMonitor {
public:
    /// A command in flight.
    struct Watch {
        nvme_command command{};
        unsigned drive = 0;
        kit::RecycledVector<Scoreboard::WriteTicket> writes;
        std::optional<Scoreboard::ReadTicket> read;
        std::optional<Scoreboard::Tick> flush;
        bool all_drives = false, is_admin = false;
        bool durable = false; ///< Whether its writes are durable once it has completed
        unsigned shift = 0;   ///< From its namespace's blocks to sectors; for a creation, the new one's
        kit::RecycledVector<Scoreboard::ReadTicket> sources = {}; ///< Of a Copy: one for each of its writes

        /// Of a command that names a range of blocks.
        std::uint64_t first_sector() const { return nvme_first_block(&command) << shift; }
        std::uint32_t sectors() const { return nvme_block_count(&command) << shift; }
    };

    /// No namespace, however it is made, can be larger than `sectors`.
    struct Bounds {
        unsigned drives = 0;
        std::uint32_t nsids = 0;
        std::uint64_t sectors = 0;
    };

    IoMonitor(const Bounds& bounds, Findings& findings)
        : scoreboard(bounds.sectors * bounds.nsids * bounds.drives), bounds_(bounds), findings_(findings) {}

    Scoreboard scoreboard;

    const DriveIdentity& drive() const { return drive_; }
    /// Takes the size of the first namespace, in its own blocks. Throws Failure if that is more than the flash holds.
    void identified(std::uint64_t blocks);

    /// Whether any block has been trimmed or formatted away since the run began.
    bool has_deallocated() const { return has_deallocated_; }
    /// Whether the drive has ever been given this sector.
    bool is_stored(unsigned drive, std::uint32_t nsid, std::uint64_t sector) const {
        return scoreboard.is_stored(first_of(drive, nsid) + sector);
    }
    std::uint64_t generated_from(unsigned drive, std::uint32_t nsid, std::uint64_t sector) const {
        return scoreboard.generated_from(first_of(drive, nsid) + sector);
    }
    /// See `Scoreboard::assume_generated`.
    void assume_generated(unsigned drive, std::uint32_t nsid, std::uint64_t sectors, std::uint64_t position) {
        scoreboard.assume_generated(first_of(drive, nsid), first_of(drive, nsid) + sectors, position);
    }

    /// A namespace's block has 2 to this power of sectors, by the last Identify, Format or creation that was seen.
    unsigned shift_of(unsigned drive, std::uint32_t nsid) const {
        const auto found = shifts_.find({drive, nsid});
        return found == shifts_.end() ? 0 : found->second;
    }

    /// `data` is what goes to the drive, and then what came from it. `end` returns the bytes that it verified.
    Watch begin(const request& request, ByteView data);
    std::uint64_t end(const Watch& watch, bool succeeded, ByteView data, std::uint32_t result = 0);

    /// For a Write whose data are seen only as the drive fetches them, since the host may change them until then.
    Watch begin_write(const request& request);
    /// So many sectors into that Write. Without `data`, they were not seen.
    void add_sectors(Watch& watch, std::uint32_t first, std::uint32_t count, ByteView data);

    /// While it is set, it is told of each write that is acknowledged, and of each that a read finds missing.
    WriteTrail* trail = nullptr;

private:
    struct Sectors {
        std::uint64_t first, end;
    };

    /// On the scoreboard, which has room for each namespace of each drive.
    std::uint64_t first_of(unsigned drive, std::uint32_t nsid) const {
        return (std::uint64_t{drive} * bounds_.nsids + nsid - 1) * bounds_.sectors;
    }
    /// Where some of a namespace's blocks are there. None if the drive must refuse them.
    std::optional<Sectors> locate(const Watch& watch, std::uint64_t lba, std::uint64_t blocks) const;
    std::optional<Sectors> whole(const Watch& watch, std::uint32_t nsid) const;
    bool is_durable(const nvme_command& command) const;
    void begin_io(Watch& watch, ByteView data);
    void begin_copy(Watch& watch, ByteView ranges);
    void begin_admin(Watch& watch, ByteView data);
    void learn_from(const Watch& admin, ByteView data, std::uint32_t result);
    void set_shift(unsigned drive, std::uint32_t nsid, unsigned shift);
    void zero(Watch& watch, std::optional<Sectors> sectors);
    unsigned key_of(const Watch& watch) const { return drive_.encrypts ? watch.command.cdw2 : 0; }

    Bounds bounds_;
    DriveIdentity drive_;
    bool has_deallocated_ = false;
    std::set<std::pair<unsigned, std::uint32_t>> detached_;         ///< By drive and NSID. A Format of all spares them.
    std::map<std::pair<unsigned, std::uint32_t>, unsigned> shifts_; ///< By drive and NSID, unless it is zero
    Findings& findings_;
};

} // namespace coffer::bench
