#pragma once

#include "firmware/abi/mailbox.h"
#include "platform/bench/findings.hpp"
#include "platform/bench/scoreboard.hpp"

#include <string>

namespace coffer::bench {

/// What the drive says of itself in Identify.
struct DriveIdentity {
    std::uint32_t namespaces = 0;
    std::uint64_t blocks = 0; ///< In each namespace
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
        std::vector<Scoreboard::WriteTicket> writes;
        std::optional<Scoreboard::ReadTicket> read;
        std::optional<Scoreboard::Tick> flush;
        bool durable = false; ///< Whether it is once it has completed
    };

    IoMonitor(std::uint64_t raw_sectors, Findings& findings)
        : scoreboard(raw_sectors), raw_sectors_(raw_sectors), findings_(findings) {}

    Scoreboard scoreboard;

    const DriveIdentity& drive() const { return drive_; }
    /// Throws Failure if the drive claims more than its flash holds.
    void identified(const DriveIdentity& drive);

    /// `data` is what goes to the drive, and then what came from it. `end` returns the bytes that it verified.
    Watch begin(const request& request, ByteView data);
    std::uint64_t end(const Watch& watch, bool succeeded, ByteView data);

private:
    struct Sectors {
        std::uint64_t first, end;
    };

    /// On the scoreboard, which has the namespaces end to end. None if the drive must refuse them.
    std::optional<Sectors> locate(std::uint32_t nsid, std::uint64_t lba, std::uint64_t blocks) const;
    std::optional<Sectors> whole(std::uint32_t nsid) const;
    void begin_io(Watch& watch, ByteView data);
    void begin_admin(Watch& watch);
    void zero(Watch& watch, std::optional<Sectors> sectors);
    unsigned key_of(const Watch& watch) const { return drive_.encrypts ? watch.command.cdw2 : 0; }

    std::uint64_t raw_sectors_;
    DriveIdentity drive_;
    Findings& findings_;
};

} // namespace coffer::bench
