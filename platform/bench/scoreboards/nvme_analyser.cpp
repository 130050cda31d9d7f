#include "platform/bench/scoreboards/nvme_analyser.hpp"

namespace coffer::bench {
namespace {

enum Ends : std::uint8_t { first_end = 1, last_end = 2, both_ends = first_end | last_end };

} // namespace

NvmeAnalyser::NvmeAnalyser(machines::Machine& machine, unsigned drive, IoMonitor& monitor, Measurement& measurement)
    : host_(machine.host), slot_(machine.pcie->slots[drive]),
      dma_port_(dynamic_cast<kit::InitiatorPort*>(machine.pcie->functions()[drive].memory)), drive_(drive),
      monitor_(monitor), measurement_(measurement) {}

bool NvmeAnalyser::attach() {
    if (dma_port_ == nullptr)
        return false;
    slot_.mmio.monitor = &registers_;
    dma_port_->monitor = &dma_;
    return true;
}

void NvmeAnalyser::detach() {
    if (dma_port_ != nullptr)
        slot_.mmio.monitor = dma_port_->monitor = nullptr;
    written_ = {};
    submission_.clear();
    completion_.clear();
    pieces_.clear();
    in_flight_.clear();
    shutdown_.reset();
    broken_rule_ = {};
}

void NvmeAnalyser::note_broken(std::string_view rule) {
    if (broken_rule_.empty())
        broken_rule_ = rule;
}

bool NvmeAnalyser::peek(std::uint64_t address, ByteSpan into) const {
    return host_.debugger.debug(*kit::Transaction::read(address, into));
}

void NvmeAnalyser::Registers::began(const kit::Payload& payload, Time time) {
    const ByteView data = kit::data_of(payload);
    for (std::size_t at = 0; payload.is_write() && at < data.size(); at += sizeof(std::uint32_t))
        analyser.register_written(payload.get_address() + at - *analyser.slot_.base,
                                  part_of<std::uint32_t>(data.subspan(at)), time);
}

void NvmeAnalyser::Registers::ended(const kit::Payload& payload, std::uint64_t address, Time) {
    if (analyser.shutdown_ && payload.is_read() && payload.is_response_ok() &&
        address - *analyser.slot_.base == NVME_CSTS &&
        (part_of<std::uint32_t>(kit::data_of(payload)) & NVME_CSTS_SHUTDOWN) == NVME_CSTS_SHUT_DOWN)
        analyser.monitor_.end(*std::exchange(analyser.shutdown_, {}), true, {});
}

void NvmeAnalyser::register_written(std::uint64_t offset, std::uint32_t value, Time time) {
    constexpr std::uint64_t pair_of_doorbells = 8;
    if (offset == NVME_CC)
        configure(value);
    if (offset < sizeof written_)
        written_[offset / sizeof value] = value;
    const std::uint64_t doorbell = offset - NVME_DOORBELLS;
    if (doorbell >= pcie::Endpoint::msix_table - NVME_DOORBELLS || doorbell % pair_of_doorbells != 0)
        return;
    const auto found = submission_.find(doorbell / pair_of_doorbells);
    if (found == submission_.end() || value >= found->second.size)
        return note_broken("rang a doorbell of no queue, or with a value beyond its queue");
    for (auto& [queue, ring] = *found; ring.tail != value; ring.tail = (ring.tail + 1) % ring.size)
        if (nvme_command command{}; peek(ring.base + ring.tail * sizeof command, bytes_of(command)))
            submitted(queue, command, time);
}

/// What a reset breaks off may still take effect until the controller is next enabled. A function level reset disables
/// it unseen, so any write that enables it and asks for no shutdown is taken for a new start.
void NvmeAnalyser::configure(std::uint32_t value) {
    if (value & NVME_CC_SHUTDOWN) {
        shutdown_ = monitor_.begin(
            {.command = {.opcode = NVME_FLUSH, .nsid = NVME_ALL_NAMESPACES}, .kind = REQUEST_IO, .drive = drive_}, {});
        return;
    }
    shutdown_.reset();
    std::uint32_t status = 0;
    peek(*slot_.base + NVME_CSTS, bytes_of(status));
    if (!(value & NVME_CC_ENABLE) || (status & NVME_CSTS_READY))
        return;
    abandon(std::nullopt);
    const ByteView registers = bytes_of(written_);
    const std::uint32_t sizes = written_[NVME_AQA / sizeof value];
    submission_ = {{0, {part_of<std::uint64_t>(registers.subspan(NVME_ASQ)), (sizes & 0xfff) + 1}}};
    completion_ = {{0, {part_of<std::uint64_t>(registers.subspan(NVME_ACQ)), (sizes >> 16 & 0xfff) + 1}}};
}

/// 4.3: if the list does not end in its page, that page's last entry points to the next.
NvmeAnalyser::Pages NvmeAnalyser::pages_of(const nvme_command& command, std::size_t length) const {
    if (command.flags & NVME_FLAG_SGL)
        return pages_in_sgl(command, length);
    Pages pages;
    const auto add = [&](std::uint64_t address) {
        length -= pages.emplace_back(address, std::min(length, NVME_PAGE_SIZE - address % NVME_PAGE_SIZE)).second;
    };
    add(command.prp1);
    if (length > 0 && length <= NVME_PAGE_SIZE)
        add(command.prp2);
    for (std::uint64_t list = command.prp2; length > 0 && list % sizeof list == 0;) {
        const std::size_t wanted = (length + NVME_PAGE_SIZE - 1) / NVME_PAGE_SIZE;
        std::vector<std::uint64_t> entries(std::min(wanted, (NVME_PAGE_SIZE - list % NVME_PAGE_SIZE) / sizeof list));
        if (!peek(list, {bytes_of(entries.front()).data(), entries.size() * sizeof list}))
            break;
        const bool goes_on = entries.size() < wanted;
        std::for_each(entries.begin(), entries.end() - goes_on, add);
        if (list = entries.back(); !goes_on || list % NVME_PAGE_SIZE != 0)
            break;
    }
    return pages;
}

NvmeAnalyser::Pages NvmeAnalyser::pages_in_sgl(const nvme_command& command, std::size_t length) const {
    constexpr std::size_t most_descriptors = 1 << 20; // A list may lead in a circle.
    Pages pages;
    auto descriptor = part_of<nvme_sgl_descriptor>(bytes_of(command), offsetof(nvme_command, prp1));
    std::uint64_t next = 0, end = 0;
    for (std::size_t count = 0; count < most_descriptors; ++count, next += sizeof descriptor) {
        if (descriptor.type != NVME_SGL_DATA)
            end = (next = descriptor.address) + descriptor.length;
        const std::size_t used =
            descriptor.type == NVME_SGL_DATA ? std::min<std::size_t>(length, descriptor.length) : 0;
        for (std::uint64_t at = descriptor.address; at - descriptor.address < used;)
            at += pages.emplace_back(at, std::min(descriptor.address + used - at, NVME_PAGE_SIZE - at % NVME_PAGE_SIZE))
                      .second;
        length -= used;
        if (length == 0 || next >= end || !peek(next, bytes_of(descriptor)))
            break;
    }
    return pages;
}

std::vector<std::uint8_t> NvmeAnalyser::data_of(const nvme_command& command, std::size_t length) const {
    std::vector<std::uint8_t> data(length);
    for (std::size_t at = 0; const auto& [address, size] : pages_of(command, length))
        peek(address, ByteSpan(data).subspan(std::exchange(at, at + size), size));
    return data;
}

void NvmeAnalyser::submitted(std::uint16_t queue, const nvme_command& command, Time time) {
    const std::uint16_t kind = queue == 0 ? REQUEST_ADMIN : REQUEST_IO;
    const request submission{.command = command, .kind = kind, .drive = drive_};
    if (in_flight_.contains({queue, command.id}))
        note_broken("gave two commands in flight one identifier");
    InFlight& flight = in_flight_.insert({{queue, command.id}, {{}, queue == 0, time}})->second;
    if (flight.is_admin) {
        const std::size_t sent = command.opcode == NVME_SECURITY_SEND          ? command.cdw11
                                 : command.opcode == NVME_NAMESPACE_MANAGEMENT ? NVME_PAGE_SIZE
                                                                               : 0;
        flight.watch = monitor_.begin(submission, data_of(command, std::min<std::size_t>(sent, NVME_PAGE_SIZE)));
        if (command.opcode == NVME_IDENTIFY)
            follow_data(flight, NVME_PAGE_SIZE);
    } else if (command.opcode == NVME_DATASET_MANAGEMENT) {
        const std::vector<std::uint8_t> list = data_of(command, nvme_range_count(&command) * sizeof(nvme_range));
        flight.watch = monitor_.begin(submission, list);
        for (std::size_t at = 0; at < list.size(); at += sizeof(nvme_range))
            flight.bytes += std::uint64_t{part_of<nvme_range>(list, at).blocks} * NVME_BLOCK_SIZE << flight.watch.shift;
    } else if (command.opcode == NVME_COPY) {
        flight.watch =
            monitor_.begin(submission, data_of(command, nvme_copy_count(&command) * sizeof(nvme_copy_range)));
    } else {
        flight.watch = command.opcode == NVME_WRITE ? monitor_.begin_write(submission) : monitor_.begin(submission, {});
        if (command.opcode == NVME_READ || command.opcode == NVME_WRITE)
            follow_data(flight, flight.bytes = std::uint64_t{flight.watch.sectors()} * NVME_BLOCK_SIZE);
        if (command.opcode == NVME_WRITE)
            flight.seen.resize(flight.watch.sectors());
    }
}

void NvmeAnalyser::follow_data(InFlight& flight, std::size_t length) {
    constexpr std::uint8_t poison = 0xa5; // What the drive does not fill in must not pass for data.
    flight.data.assign(length, poison);
    for (std::size_t at = 0; const auto& [address, size] : pages_of(flight.watch.command, length))
        flight.pieces.push_back(pieces_.insert({address, {&flight, std::exchange(at, at + size), size}}));
}

/// The host may see an entry, and use its identifier again, before the write has ended.
void NvmeAnalyser::Dma::began(const kit::Payload& payload, Time time) {
    const auto holds_it = [&](const auto& queue) {
        return payload.get_address() - queue.second.base < queue.second.size * sizeof(nvme_completion);
    };
    if (!payload.is_write() || std::ranges::none_of(analyser.completion_, holds_it))
        return;
    for (ByteView rest = kit::data_of(payload); rest.size() >= sizeof(nvme_completion);
         rest = rest.subspan(sizeof(nvme_completion)))
        analyser.completed(part_of<nvme_completion>(rest), time);
}

void NvmeAnalyser::Dma::ended(const kit::Payload& payload, std::uint64_t address, Time) {
    if (payload.is_response_ok() && payload.is_read())
        analyser.check_fetch(kit::data_of(payload), address);
    if (payload.is_response_ok())
        analyser.data_crossed(payload, address);
}

void NvmeAnalyser::check_fetch(ByteView entries, std::uint64_t address) {
    const auto queue = std::ranges::find_if(submission_, [&](const auto& each) {
        return address - each.second.base < each.second.size * sizeof(nvme_command);
    });
    if (queue == submission_.end() || entries.size() < sizeof(nvme_command))
        return;
    const auto fetched = part_of<nvme_command>(entries);
    const auto known = in_flight_.find({queue->first, fetched.id});
    if (known == in_flight_.end() || !std::ranges::equal(bytes_of(known->second.watch.command), bytes_of(fetched)))
        note_broken("changed a command after ringing its doorbell");
}

void NvmeAnalyser::data_crossed(const kit::Payload& payload, std::uint64_t address) {
    const std::uint64_t end = address + payload.get_data_length();
    std::uint64_t filled_to = 0;
    InFlight* filled = nullptr;
    for (auto next = pieces_.lower_bound(address - address % NVME_PAGE_SIZE);
         next != pieces_.end() && next->first < end; ++next) {
        const auto& [start, piece] = *next;
        InFlight& flight = *piece.command;
        const std::uint64_t from = std::max(start, address), to = std::min(start + piece.length, end);
        if (from >= to || payload.is_read() == flight.seen.empty())
            continue;
        const std::size_t offset = piece.offset + from - start;
        const ByteSpan part = ByteSpan(flight.data).subspan(offset, to - from);
        // Data that stay encrypted in memory are seen as a load would see them.
        bool is_seen = true;
        if (payload.get_extension<memory::Passthrough>() != nullptr)
            is_seen = peek(from, part);
        else
            copy_bytes(kit::data_of(payload).subspan(from - address, part.size()), part.data());

        if (payload.is_read() && is_seen)
            blocks_fetched(flight, offset, offset + part.size());
        flight.is_unclear |= !is_seen;
        if (payload.is_write() && from < filled_to)
            flight.is_unclear = filled->is_unclear = true;
        if (to > filled_to)
            std::tie(filled_to, filled) = std::pair(to, &flight);
    }
}

/// A block that is fetched again, perhaps for another command with the same buffer, has one more version in flight.
void NvmeAnalyser::blocks_fetched(InFlight& flight, std::size_t first_byte, std::size_t end_byte) {
    std::size_t first = first_byte / NVME_BLOCK_SIZE, end = (end_byte + NVME_BLOCK_SIZE - 1) / NVME_BLOCK_SIZE;
    for (std::size_t block = first; block < end; ++block)
        flight.seen[block] |= (block * NVME_BLOCK_SIZE >= first_byte ? first_end : 0) |
                              ((block + 1) * NVME_BLOCK_SIZE <= end_byte ? last_end : 0);
    first += flight.seen[first] != both_ends;
    end -= end > first && flight.seen[end - 1] != both_ends;
    if (first < end)
        monitor_.add_sectors(flight.watch, first, end - first,
                             ByteView(flight.data).subspan(first * NVME_BLOCK_SIZE, (end - first) * NVME_BLOCK_SIZE));
}

void NvmeAnalyser::completed(const nvme_completion& entry, Time time) {
    const auto found = in_flight_.find({entry.sq_id, entry.id});
    if (found == in_flight_.end())
        return;
    auto node = in_flight_.extract(found);
    InFlight& flight = node.mapped();
    const bool succeeded = (entry.status >> 1 & NVME_STATUS_MASK) == NVME_SUCCESS;
    const auto is_as_submitted = [](const auto& page, Pieces::iterator piece) { return page.first == piece->first; };
    if (succeeded && flight.pieces.size() > 2 &&
        !std::ranges::equal(pages_of(flight.watch.command, flight.data.size()), flight.pieces, is_as_submitted))
        note_broken("changed a PRP list or an SGL that was in use");
    const std::uint64_t verified = end(flight, succeeded, entry.result);
    if (succeeded && flight.is_admin)
        admin_succeeded(flight);
    else if (succeeded)
        measurement_.record(flight.watch.command, flight.bytes, verified, std::max(time - flight.submitted, Time{}));
}

void NvmeAnalyser::admin_succeeded(const InFlight& flight) {
    const nvme_command& command = flight.watch.command;
    const std::uint16_t queue = command.cdw10;
    const Ring ring{command.prp1, (command.cdw10 >> 16) + 1};
    switch (command.opcode) {
    case NVME_CREATE_SQ:
        submission_[queue] = ring;
        break;
    case NVME_CREATE_CQ:
        completion_[queue] = ring;
        break;
    case NVME_DELETE_SQ:
        abandon(queue);
        submission_.erase(queue);
        break;
    case NVME_DELETE_CQ:
        completion_.erase(queue);
        break;
    default:
        break;
    }
}

std::uint64_t NvmeAnalyser::end(InFlight& flight, bool succeeded, std::uint32_t result) {
    for (const Pieces::iterator piece : flight.pieces)
        pieces_.erase(piece);
    for (std::size_t block = 0; (succeeded || flight.is_unclear) && block < flight.seen.size(); ++block)
        if (flight.seen[block] != both_ends)
            monitor_.add_sectors(flight.watch, block, 1, {});
    const bool is_trusted = !flight.is_unclear && (flight.is_admin || broken_rule_.empty());
    return monitor_.end(flight.watch, succeeded, is_trusted ? flight.data : ByteView{}, result);
}

void NvmeAnalyser::abandon(std::optional<std::uint16_t> queue) {
    for (auto next = in_flight_.begin(); next != in_flight_.end();) {
        if (queue && next->first.first != queue) {
            ++next;
        } else {
            end(next->second, false);
            next = in_flight_.erase(next);
        }
    }
}

} // namespace coffer::bench
