#pragma once

#include "firmware/abi/mailbox.h"
#include "firmware/abi/nvme_data.h"
#include "platform/bench/scoreboards/findings.hpp"
#include "platform/bench/scoreboards/scoreboard.hpp"
#include "platform/bench/scoreboards/write_trail.hpp"

namespace coffer::bench {

/// What the drives say of themselves in Identify.
struct DriveIdentity {
    std::uint64_t blocks = 0; ///< In the first namespace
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
        bool all_drives = false, is_attachment = false;
        bool durable = false; ///< Whether its writes are durable once it has completed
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
    /// Throws Failure if the drive claims more than its flash holds.
    void identified(const DriveIdentity& drive);

    /// Whether any block has been trimmed or formatted away since the run began.
    bool has_deallocated() const { return has_deallocated_; }
    /// Whether the drive has ever been given this block.
    bool is_stored(unsigned drive, std::uint32_t nsid, std::uint64_t lba) const {
        return scoreboard.is_stored((std::uint64_t{drive} * bounds_.nsids + nsid - 1) * bounds_.sectors + lba);
    }

    /// What a driver's own Identify has shown.
    void learn_from(const nvme_controller_data& controller);

    /// `data` is what goes to the drive, and then what came from it. `end` returns the bytes that it verified.
    Watch begin(const request& request, ByteView data);
    std::uint64_t end(const Watch& watch, bool succeeded, ByteView data);

    /// For a Write whose data are seen only as the drive fetches them, since the host may change them until then.
    Watch begin_write(const request& request);
    /// So many blocks into that Write. Without `data`, they were not seen.
    void add_blocks(Watch& watch, std::uint32_t first, std::uint32_t blocks, ByteView data);

    /// While it is set, it is told of each write that is acknowledged, and of each that a read finds missing.
    WriteTrail* trail = nullptr;

private:
    struct Sectors {
        std::uint64_t first, end;
    };

    /// On the scoreboard, which has room for each namespace of each drive. None if the drive must refuse them.
    std::optional<Sectors> locate(const Watch& watch, std::uint64_t lba, std::uint64_t blocks) const;
    std::optional<Sectors> whole(const Watch& watch, std::uint32_t nsid) const;
    bool is_durable(const nvme_command& command) const;
    void begin_io(Watch& watch, ByteView data);
    void begin_admin(Watch& watch);
    void zero(Watch& watch, std::optional<Sectors> sectors);
    unsigned key_of(const Watch& watch) const { return drive_.encrypts ? watch.command.cdw2 : 0; }

    Bounds bounds_;
    DriveIdentity drive_;
    bool has_deallocated_ = false;
    std::set<std::pair<unsigned, std::uint32_t>> detached_; ///< By drive and NSID. A Format of all spares them.
    Findings& findings_;
};

} // namespace coffer::bench
