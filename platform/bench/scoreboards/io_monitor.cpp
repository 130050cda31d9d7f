#include "platform/bench/scoreboards/io_monitor.hpp"

#include "firmware/abi/security.h"
#include "firmware/abi/ssd.h"
#include "models/kit/error.hpp"

#include <cstring>

namespace coffer::bench {

void IoMonitor::identified(const DriveIdentity& drive) {
    if (drive.blocks == 0 || drive.blocks > bounds_.sectors)
        throw kit::Failure("the drive says that its first namespace has {} blocks, and its flash holds {}",
                           drive.blocks, bounds_.sectors);
    drive_ = drive;
}

void IoMonitor::learn_from(const nvme_controller_data& controller) {
    drive_.volatile_cache = (controller.vwc & 1) != 0;
    drive_.encrypts = controller.encryption != SSD_ENCRYPT_NEVER;
}

std::optional<IoMonitor::Sectors> IoMonitor::locate(const Watch& watch, std::uint64_t lba, std::uint64_t blocks) const {
    const auto space = watch.command.nsid == NVME_ALL_NAMESPACES ? std::nullopt : whole(watch, watch.command.nsid);
    if (!space || lba >= bounds_.sectors || blocks > bounds_.sectors - lba || blocks == 0)
        return std::nullopt;
    return Sectors{space->first + lba, space->first + lba + blocks};
}

std::optional<IoMonitor::Sectors> IoMonitor::whole(const Watch& watch, std::uint32_t nsid) const {
    const std::uint64_t each_drive = bounds_.nsids * bounds_.sectors, first = watch.drive * each_drive;
    if (watch.all_drives)
        return Sectors{0, bounds_.drives * each_drive};
    if (watch.drive >= bounds_.drives || nsid == 0 || (nsid > bounds_.nsids && nsid != NVME_ALL_NAMESPACES))
        return std::nullopt;
    return nsid == NVME_ALL_NAMESPACES ? Sectors{first, first + each_drive}
                                       : Sectors{first + (nsid - 1) * bounds_.sectors, first + nsid * bounds_.sectors};
}

void IoMonitor::zero(Watch& watch, std::optional<Sectors> sectors) {
    has_deallocated_ = true;
    if (sectors)
        watch.writes.push_back(scoreboard.begin_zeroing(sectors->first, sectors->end));
}

IoMonitor::Watch IoMonitor::begin(const request& request, ByteView data) {
    Watch watch{request.command, request.drive};
    if (request.kind == REQUEST_IO) {
        begin_io(watch, data);
    } else if (request.kind == REQUEST_ADMIN) {
        begin_admin(watch);
    } else if (request.kind == REQUEST_SHUT_DOWN) {
        watch.all_drives = true;
        watch.flush = scoreboard.begin_flush();
    }
    return watch;
}

IoMonitor::Watch IoMonitor::begin_write(const request& request) {
    return {.command = request.command, .drive = request.drive, .durable = is_durable(request.command)};
}

void IoMonitor::add_blocks(Watch& watch, std::uint32_t first, std::uint32_t blocks, ByteView data) {
    if (const auto sectors = locate(watch, nvme_first_block(&watch.command) + first, blocks))
        watch.writes.push_back(data.empty() ? scoreboard.begin_unseen_write(sectors->first, sectors->end)
                                            : scoreboard.begin_write(sectors->first, data, key_of(watch)));
}

bool IoMonitor::is_durable(const nvme_command& command) const {
    return !drive_.volatile_cache || (command.opcode != NVME_DATASET_MANAGEMENT && (command.cdw12 & NVME_IO_FUA));
}

void IoMonitor::begin_io(Watch& watch, ByteView data) {
    const nvme_command& command = watch.command;
    const auto sectors = locate(watch, nvme_first_block(&command), nvme_block_count(&command));
    const std::size_t length = std::size_t{nvme_block_count(&command)} * NVME_BLOCK_SIZE;
    watch.durable = is_durable(command);

    if (command.opcode == NVME_READ && sectors) {
        watch.read = scoreboard.begin_read(sectors->first, sectors->end);
    } else if (command.opcode == NVME_WRITE && sectors) {
        add_blocks(watch, 0, nvme_block_count(&command), data.size() >= length ? data.first(length) : ByteView{});
    } else if (command.opcode == NVME_WRITE_ZEROES && sectors) {
        watch.writes.push_back(scoreboard.begin_write_of_zeros(sectors->first, sectors->end));
    } else if (command.opcode == NVME_FLUSH) {
        watch.flush = scoreboard.begin_flush();
    } else if (command.opcode == NVME_DATASET_MANAGEMENT && (command.cdw11 & NVME_DSM_DEALLOCATE)) {
        nvme_range range{};
        for (std::size_t index = 0;
             index < std::min<std::size_t>(nvme_range_count(&command), data.size() / sizeof range); ++index) {
            std::memcpy(&range, &data[index * sizeof range], sizeof range);
            zero(watch, locate(watch, range.lba, range.blocks));
        }
    }
}

void IoMonitor::begin_admin(Watch& watch) {
    const nvme_command& command = watch.command;
    watch.durable = true;
    watch.is_attachment = command.opcode == NVME_NAMESPACE_ATTACHMENT;
    if (command.opcode == NVME_FORMAT && command.nsid == NVME_ALL_NAMESPACES) {
        for (std::uint32_t nsid = 1; nsid <= bounds_.nsids; ++nsid)
            if (!detached_.contains({watch.drive, nsid}))
                zero(watch, whole(watch, nsid));
    } else if (command.opcode == NVME_FORMAT ||
               (command.opcode == NVME_NAMESPACE_MANAGEMENT && (command.cdw10 & 0xf) == NVME_NAMESPACE_DELETE)) {
        zero(watch, whole(watch, command.nsid));
    } else if (command.opcode == NVME_SECURITY_SEND && (command.cdw10 == security_cdw10(SECURITY_PROVISION) ||
                                                        command.cdw10 == security_cdw10(SECURITY_REVERT))) {
        zero(watch, whole(watch, NVME_ALL_NAMESPACES));
    }
}

std::uint64_t IoMonitor::end(const Watch& watch, bool succeeded, ByteView data) {
    const nvme_command& command = watch.command;
    for (const auto& write : watch.writes)
        scoreboard.end_write(write, succeeded, watch.durable && (succeeded || !drive_.volatile_cache));
    if (const auto sectors = whole(watch, command.nsid); watch.flush && succeeded && sectors)
        scoreboard.end_flush(*watch.flush, sectors->first, sectors->end);
    if (watch.is_attachment && succeeded && (command.cdw10 & 0xf) == NVME_NAMESPACE_DETACH)
        detached_.emplace(watch.drive, command.nsid);
    else if (watch.is_attachment && succeeded)
        detached_.erase({watch.drive, command.nsid});
    if (trail != nullptr && succeeded && watch.flush)
        trail->flushed(watch.drive);
    else if (trail != nullptr && succeeded && !watch.writes.empty() && command.opcode == NVME_WRITE)
        trail->acknowledged({watch.drive, command.nsid, nvme_first_block(&command)}, nvme_block_count(&command),
                            watch.durable);
    if (!watch.read)
        return 0;

    const std::size_t length = std::size_t{nvme_block_count(&command)} * NVME_BLOCK_SIZE;
    const auto verdict = scoreboard.end_read(
        *watch.read, succeeded && data.size() >= length ? data.first(length) : ByteView{}, key_of(watch));
    if (const auto missing = verdict.wrong ? verdict.wrong : verdict.lost; missing && trail != nullptr)
        trail->found_missing({watch.drive, command.nsid, *missing % bounds_.sectors});
    if (verdict.wrong)
        findings_.add(fmt::format("block {} of namespace {}{} was read with contents that it should not have: {}",
                                  *verdict.wrong % bounds_.sectors, command.nsid,
                                  bounds_.drives > 1 ? fmt::format(" of drive {}", watch.drive) : "",
                                  verdict.versions));
    return verdict.verified * NVME_BLOCK_SIZE;
}

} // namespace coffer::bench
