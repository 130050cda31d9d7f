#include "platform/bench/io_monitor.hpp"

#include "firmware/abi/security.h"
#include "models/kit/error.hpp"

#include <cstring>

namespace coffer::bench {

void IoMonitor::identified(const DriveIdentity& drive) {
    if (drive.namespaces == 0 || drive.blocks == 0 || drive.blocks > raw_sectors_ / drive.namespaces)
        throw kit::Failure("the drive identifies itself as {} namespaces of {} blocks, and its flash holds {}",
                           drive.namespaces, drive.blocks, raw_sectors_);
    drive_ = drive;
}

std::optional<IoMonitor::Sectors> IoMonitor::locate(std::uint32_t nsid, std::uint64_t lba, std::uint64_t blocks) const {
    if (nsid == 0 || nsid > drive_.namespaces || lba >= drive_.blocks || blocks > drive_.blocks - lba || blocks == 0)
        return std::nullopt;
    const std::uint64_t first = (nsid - 1) * drive_.blocks + lba;
    return Sectors{first, first + blocks};
}

std::optional<IoMonitor::Sectors> IoMonitor::whole(std::uint32_t nsid) const {
    return nsid == NVME_ALL_NAMESPACES ? Sectors{0, drive_.namespaces * drive_.blocks} : locate(nsid, 0, drive_.blocks);
}

void IoMonitor::zero(Watch& watch, std::optional<Sectors> sectors) {
    if (sectors)
        watch.writes.push_back(scoreboard.begin_zeroing(sectors->first, sectors->end));
}

IoMonitor::Watch IoMonitor::begin(const request& request, ByteView data) {
    Watch watch{request.command};
    if (request.kind == REQUEST_IO) {
        begin_io(watch, data);
    } else if (request.kind == REQUEST_ADMIN) {
        begin_admin(watch);
    } else if (request.kind == REQUEST_SHUT_DOWN) {
        watch.command.nsid = NVME_ALL_NAMESPACES;
        watch.flush = scoreboard.begin_flush();
    }
    return watch;
}

void IoMonitor::begin_io(Watch& watch, ByteView data) {
    const nvme_command& command = watch.command;
    const auto sectors = locate(command.nsid, nvme_first_block(&command), nvme_block_count(&command));
    const std::size_t length = std::size_t{nvme_block_count(&command)} * NVME_BLOCK_SIZE;
    watch.durable =
        !drive_.volatile_cache || (command.opcode != NVME_DATASET_MANAGEMENT && (command.cdw12 & NVME_IO_FUA));

    if (command.opcode == NVME_READ && sectors) {
        watch.read = scoreboard.begin_read(sectors->first, sectors->end);
    } else if (command.opcode == NVME_WRITE && sectors) {
        watch.writes.push_back(data.size() >= length
                                   ? scoreboard.begin_write(sectors->first, data.first(length), key_of(watch))
                                   : scoreboard.begin_unseen_write(sectors->first, sectors->end));
    } else if (command.opcode == NVME_WRITE_ZEROES && sectors) {
        watch.writes.push_back(scoreboard.begin_write_of_zeros(sectors->first, sectors->end));
    } else if (command.opcode == NVME_FLUSH) {
        watch.flush = scoreboard.begin_flush();
    } else if (command.opcode == NVME_DATASET_MANAGEMENT && (command.cdw11 & NVME_DSM_DEALLOCATE)) {
        nvme_range range{};
        for (std::size_t index = 0;
             index < std::min<std::size_t>(nvme_range_count(&command), data.size() / sizeof range); ++index) {
            std::memcpy(&range, &data[index * sizeof range], sizeof range);
            zero(watch, locate(command.nsid, range.lba, range.blocks));
        }
    }
}

void IoMonitor::begin_admin(Watch& watch) {
    const nvme_command& command = watch.command;
    watch.durable = true;
    if (command.opcode == NVME_FORMAT)
        zero(watch, whole(command.nsid));
    else if (command.opcode == NVME_SECURITY_SEND &&
             (command.cdw10 == security_cdw10(SECURITY_PROVISION) || command.cdw10 == security_cdw10(SECURITY_REVERT)))
        zero(watch, whole(NVME_ALL_NAMESPACES));
}

std::uint64_t IoMonitor::end(const Watch& watch, bool succeeded, ByteView data) {
    const nvme_command& command = watch.command;
    for (const auto& write : watch.writes)
        scoreboard.end_write(write, succeeded, watch.durable && (succeeded || !drive_.volatile_cache));
    if (const auto sectors = whole(command.nsid); watch.flush && succeeded && sectors)
        scoreboard.end_flush(*watch.flush, sectors->first, sectors->end);
    if (!watch.read)
        return 0;

    const std::size_t length = std::size_t{nvme_block_count(&command)} * NVME_BLOCK_SIZE;
    const auto verdict = scoreboard.end_read(
        *watch.read, succeeded && data.size() >= length ? data.first(length) : ByteView{}, key_of(watch));
    if (verdict.wrong)
        findings_.add(fmt::format("block {} of namespace {} was read with contents that it should not have",
                                  *verdict.wrong % drive_.blocks, command.nsid));
    return verdict.verified * NVME_BLOCK_SIZE;
}

} // namespace coffer::bench
