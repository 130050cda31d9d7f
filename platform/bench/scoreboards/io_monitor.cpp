#include "platform/bench/scoreboards/io_monitor.hpp"

#include "firmware/abi/opal.h"
#include "firmware/abi/security.h"
#include "firmware/abi/ssd.h"
#include "models/kit/error.hpp"

#include <cstring>

namespace coffer::bench {
namespace {

bool calls_revert(ByteView opal_packet) {
    return std::ranges::any_of(std::array{OPAL_METHOD_REVERT, OPAL_METHOD_REVERT_SP}, [&](std::uint64_t method) {
        const std::uint64_t big_endian = __builtin_bswap64(method);
        return memmem(opal_packet.data(), opal_packet.size(), &big_endian, sizeof big_endian) != nullptr;
    });
}

bool is_for_opal(const nvme_command& command) {
    return command.opcode == NVME_SECURITY_SEND && command.cdw10 >> 24 == OPAL_PROTOCOL;
}

bool erases_drive(const nvme_command& admin, ByteView data) {
    if (admin.opcode == NVME_SANITIZE)
        return (admin.cdw10 & NVME_SANITIZE_ACTION_MASK) != NVME_SANITIZE_EXIT_FAILURE;
    if (admin.opcode == NVME_FORMAT)
        return (admin.cdw10 & NVME_FORMAT_CRYPTO_ERASE) != 0;
    if (is_for_opal(admin))
        return calls_revert(data);
    return admin.opcode == NVME_SECURITY_SEND &&
           (admin.cdw10 == security_cdw10(SECURITY_PROVISION) || admin.cdw10 == security_cdw10(SECURITY_REVERT));
}

} // namespace

void IoMonitor::identified(std::uint64_t blocks) {
    const unsigned shift = shift_of(0, 1);
    if (blocks == 0 || blocks > bounds_.sectors >> shift)
        throw kit::Failure("the drive says that its first namespace has {} blocks, and its flash holds {}", blocks,
                           bounds_.sectors >> shift);
    drive_.sectors = blocks << shift;
}

void IoMonitor::set_shift(unsigned drive, std::uint32_t nsid, unsigned shift) {
    if (shift > 0)
        shifts_[{drive, nsid}] = shift;
    else
        shifts_.erase({drive, nsid});
}

void IoMonitor::learn_from(const Watch& admin, ByteView data, std::uint32_t result) {
    const nvme_command& command = admin.command;
    const std::uint32_t selector = command.cdw10 & 0xff;
    const bool identifies = command.opcode == NVME_IDENTIFY && data.size() >= NVME_PAGE_SIZE;
    if (identifies && selector == NVME_IDENTIFY_CONTROLLER) {
        const auto controller = part_of<nvme_controller_data>(data);
        drive_.volatile_cache = (controller.vwc & 1) != 0;
        drive_.encrypts = controller.encryption != SSD_ENCRYPT_NEVER;
    } else if (identifies && selector == NVME_IDENTIFY_NAMESPACE) {
        const auto space = part_of<nvme_namespace_data>(data);
        set_shift(admin.drive, command.nsid,
                  std::clamp(space.lbaf[space.flbas & NVME_FORMAT_INDEX_MASK].lbads - 9, 0, 3));
    } else if (command.opcode == NVME_FORMAT) {
        for (std::uint32_t nsid = 1; nsid <= bounds_.nsids; ++nsid)
            if (nsid == command.nsid ||
                (command.nsid == NVME_ALL_NAMESPACES && !detached_.contains({admin.drive, nsid})))
                set_shift(admin.drive, nsid, nvme_sector_shift(selector & 1));
    } else if (command.opcode == NVME_NAMESPACE_MANAGEMENT && (selector & 0xf) == NVME_NAMESPACE_CREATE) {
        set_shift(admin.drive, result, admin.shift);
    } else if (command.opcode == NVME_NAMESPACE_ATTACHMENT && (selector & 0xf) == NVME_NAMESPACE_DETACH) {
        detached_.emplace(admin.drive, command.nsid);
    } else if (command.opcode == NVME_NAMESPACE_ATTACHMENT) {
        detached_.erase({admin.drive, command.nsid});
    }
}

std::optional<IoMonitor::Sectors> IoMonitor::locate(const Watch& watch, std::uint64_t lba, std::uint64_t blocks) const {
    const auto space = watch.command.nsid == NVME_ALL_NAMESPACES ? std::nullopt : whole(watch, watch.command.nsid);
    const std::uint64_t most = bounds_.sectors >> watch.shift;
    if (!space || lba >= most || blocks > most - lba || blocks == 0)
        return std::nullopt;
    return Sectors{space->first + (lba << watch.shift), space->first + ((lba + blocks) << watch.shift)};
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
        watch.shift = shift_of(watch.drive, watch.command.nsid);
        begin_io(watch, data);
    } else if (request.kind == REQUEST_ADMIN) {
        begin_admin(watch, data);
    } else if (request.kind == REQUEST_SHUT_DOWN) {
        watch.all_drives = true;
        watch.flush = scoreboard.begin_flush();
    }
    return watch;
}

IoMonitor::Watch IoMonitor::begin_write(const request& request) {
    return {.command = request.command,
            .drive = request.drive,
            .durable = is_durable(request.command),
            .shift = shift_of(request.drive, request.command.nsid)};
}

void IoMonitor::add_sectors(Watch& watch, std::uint32_t first, std::uint32_t count, ByteView data) {
    const auto all = locate(watch, nvme_first_block(&watch.command), nvme_block_count(&watch.command));
    if (all)
        watch.writes.push_back(data.empty()
                                   ? scoreboard.begin_unseen_write(all->first + first, all->first + first + count)
                                   : scoreboard.begin_write(all->first + first, data, key_of(watch)));
}

bool IoMonitor::is_durable(const nvme_command& command) const {
    const bool has_fua = command.opcode != NVME_DATASET_MANAGEMENT && command.opcode != NVME_WRITE_UNCORRECTABLE;
    return !drive_.volatile_cache || (has_fua && (command.cdw12 & NVME_IO_FUA));
}

void IoMonitor::begin_io(Watch& watch, ByteView data) {
    const nvme_command& command = watch.command;
    const auto sectors = locate(watch, nvme_first_block(&command), nvme_block_count(&command));
    const std::size_t length = std::size_t{watch.sectors()} * NVME_BLOCK_SIZE;
    watch.durable = is_durable(command);

    if (command.opcode == NVME_READ && sectors) {
        watch.read = scoreboard.begin_read(sectors->first, sectors->end);
    } else if (command.opcode == NVME_WRITE && sectors) {
        add_sectors(watch, 0, watch.sectors(), data.size() >= length ? data.first(length) : ByteView{});
    } else if (command.opcode == NVME_WRITE_ZEROES && sectors) {
        watch.writes.push_back(scoreboard.begin_write_of_zeros(sectors->first, sectors->end));
    } else if (command.opcode == NVME_WRITE_UNCORRECTABLE && sectors) {
        watch.writes.push_back(scoreboard.begin_spoiling(sectors->first, sectors->end));
    } else if (command.opcode == NVME_COPY) {
        begin_copy(watch, data);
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

void IoMonitor::begin_copy(Watch& watch, ByteView ranges) {
    std::uint64_t lba = nvme_first_block(&watch.command);
    for (std::size_t index = 0; index < nvme_copy_count(&watch.command); ++index) {
        const auto range = part_of<nvme_copy_range>(ranges, index * sizeof(nvme_copy_range));
        const auto from = locate(watch, range.lba, range.blocks + 1), to = locate(watch, lba, range.blocks + 1);
        if (!from || !to)
            return;
        watch.sources.push_back(scoreboard.begin_read(from->first, from->end));
        watch.writes.push_back(scoreboard.begin_unseen_write(to->first, to->end));
        lba += range.blocks + 1;
    }
}

void IoMonitor::begin_admin(Watch& watch, ByteView data) {
    const nvme_command& command = watch.command;
    watch.durable = watch.is_admin = true;
    if (command.opcode == NVME_NAMESPACE_MANAGEMENT)
        watch.shift = nvme_sector_shift(part_of<std::uint8_t>(data, offsetof(nvme_namespace_data, flbas)) & 1);
    if (erases_drive(command, data)) {
        zero(watch, whole(watch, NVME_ALL_NAMESPACES));
    } else if (command.opcode == NVME_FORMAT && command.nsid == NVME_ALL_NAMESPACES) {
        for (std::uint32_t nsid = 1; nsid <= bounds_.nsids; ++nsid)
            if (!detached_.contains({watch.drive, nsid}))
                zero(watch, whole(watch, nsid));
    } else if (command.opcode == NVME_FORMAT ||
               (command.opcode == NVME_NAMESPACE_MANAGEMENT && (command.cdw10 & 0xf) == NVME_NAMESPACE_DELETE)) {
        zero(watch, whole(watch, command.nsid));
    }
}

std::uint64_t IoMonitor::end(const Watch& watch, bool succeeded, ByteView data, std::uint32_t result) {
    const nvme_command& command = watch.command;
    for (std::size_t index = 0; index < watch.sources.size(); ++index)
        scoreboard.end_copy(watch.sources[index], watch.writes[index], key_of(watch));
    // Whether a method of Opal's has succeeded is told only in a later command.
    const bool took_effect = succeeded && !(watch.is_admin && is_for_opal(command));
    for (const auto& write : watch.writes)
        scoreboard.end_write(write, took_effect, watch.durable && (succeeded || !drive_.volatile_cache));
    if (const auto sectors = whole(watch, command.nsid); watch.flush && succeeded && sectors)
        scoreboard.end_flush(*watch.flush, sectors->first, sectors->end);
    if (watch.is_admin && succeeded)
        learn_from(watch, data, result);
    if (trail != nullptr && succeeded && watch.flush)
        trail->flushed(watch.drive);
    else if (trail != nullptr && succeeded && !watch.writes.empty() && command.opcode == NVME_WRITE)
        trail->acknowledged({watch.drive, command.nsid, watch.first_sector()}, watch.sectors(), watch.durable);
    if (!watch.read)
        return 0;

    const std::size_t length = std::size_t{watch.sectors()} * NVME_BLOCK_SIZE;
    const auto verdict = scoreboard.end_read(
        *watch.read, succeeded && data.size() >= length ? data.first(length) : ByteView{}, key_of(watch));
    if (const auto missing = verdict.wrong ? verdict.wrong : verdict.lost; missing && trail != nullptr)
        trail->found_missing({watch.drive, command.nsid, *missing % bounds_.sectors});
    if (verdict.wrong)
        findings_.add(fmt::format("block {} of namespace {}{} was read with contents that it should not have: {}",
                                  *verdict.wrong % bounds_.sectors >> watch.shift, command.nsid,
                                  bounds_.drives > 1 ? fmt::format(" of drive {}", watch.drive) : "",
                                  verdict.versions));
    return verdict.verified * NVME_BLOCK_SIZE;
}

} // namespace coffer::bench
