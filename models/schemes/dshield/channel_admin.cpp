// The admin commands: those that the engine carries out itself, and what it takes out of the drive's answers.
#include "firmware/abi/nvme_data.h"
#include "models/schemes/dshield/channel.hpp"

#include <cstring>

namespace coffer::dshield {
namespace {

bool is_io_queue(std::uint32_t id) {
    return id > 0 && id < SSD_QUEUE_PAIRS;
}

std::uint32_t selection_of(const nvme_command& command) {
    return command.opcode == NVME_GET_FEATURES ? command.cdw10 >> NVME_SELECT_SHIFT & 7 : 0;
}

bool lists_namespaces(std::uint8_t what) {
    return what == NVME_IDENTIFY_ACTIVE_NAMESPACES || what == NVME_IDENTIFY_SET_ACTIVE_NAMESPACES;
}

/// Commands that the drive may have, and that would go behind the engine's back: the drive cannot compare, check or
/// move what the engine has encrypted, and its metadata must outlast the host's erasing.
bool is_hidden(std::uint8_t opcode, bool is_admin) {
    if (!is_admin)
        return opcode > NVME_READ && opcode != NVME_WRITE_ZEROES && opcode != NVME_DATASET_MANAGEMENT;
    return opcode == NVME_SANITIZE || opcode == NVME_NAMESPACE_MANAGEMENT || opcode == NVME_NAMESPACE_ATTACHMENT ||
           opcode >= NVME_FIRST_VENDOR_ID;
}

template <typename Page, typename Change>
void edit(ByteSpan bytes, Change change) {
    Page page;
    std::memcpy(&page, bytes.data(), sizeof page);
    change(page);
    std::memcpy(bytes.data(), &page, sizeof page);
}

/// Changes a word of a log, such as the low half of a count, if `part`, which begins at `offset` in that log, has it.
template <typename Change>
void edit_word(ByteSpan part, std::uint64_t offset, std::size_t field, Change change) {
    if (field >= offset && field - offset + sizeof(std::uint32_t) <= part.size())
        edit<std::uint32_t>(part.subspan(field - offset), change);
}

} // namespace

/// A command that is not known here is refused, as there is no telling what it would move or reveal.
kit::Task Channel::execute_admin(const nvme_command& command, Answer& answer, kit::Cursor& at) {
    const Region& region = volume_.region();
    const std::uint8_t selector = command.cdw10;
    const bool provisioned = region.key != 0;
    Status& status = answer.status;
    const bool names_namespace = command.nsid != 0 && command.nsid != NVME_ALL_NAMESPACES &&
                                 !(command.opcode == NVME_IDENTIFY && lists_namespaces(selector));
    if (!status.require(!provisioned || !names_namespace || region.has(command.nsid), NVME_INVALID_NAMESPACE))
        co_return;

    std::optional<std::uint64_t> length; // Of its data, if it goes to the drive
    switch (command.opcode) {
    case NVME_CREATE_SQ:
    case NVME_CREATE_CQ:
        create_queue(command, status);
        break;
    case NVME_DELETE_SQ:
    case NVME_DELETE_CQ:
        co_await delete_queue(command, status, at);
        break;
    case NVME_ABORT:
        co_await abort(command, answer, at);
        break;
    case NVME_FORMAT:
        status.require(provisioned && command.nsid != 0, NVME_INVALID_NAMESPACE);
        status.require((command.cdw10 & 0xef) == 0, NVME_INVALID_FORMAT);
        if (status.require((command.cdw10 & 7 * NVME_FORMAT_ERASE) <= NVME_FORMAT_ERASE, NVME_INVALID_FIELD)) {
            const nvme_command onward{.opcode = NVME_FORMAT, .nsid = command.nsid, .cdw10 = command.cdw10};
            co_await volume_.format(onward, status, at);
        }
        break;
    case NVME_SET_FEATURES:
    case NVME_GET_FEATURES:
        if (selector == NVME_FEATURE_QUEUES)
            count_queues(command, answer);
        else
            length = selector == NVME_FEATURE_TIMESTAMP && selection_of(command) != NVME_SELECT_CAPABILITIES ? 8 : 0;
        break;
    case NVME_ASYNC_EVENT:
    case NVME_SELF_TEST:
    case NVME_FIRMWARE_COMMIT: // The engine trusts no firmware of the drive's anyway.
        length = 0;
        break;
    case NVME_FIRMWARE_DOWNLOAD:
        length = 4 * (std::uint64_t{command.cdw10} + 1);
        break;
    case NVME_IDENTIFY:
        status.require(!provisioned || selector <= NVME_IDENTIFY_INDEPENDENT_NAMESPACE, NVME_INVALID_FIELD);
        status.require(!provisioned || command.nsid != NVME_ALL_NAMESPACES || selector == NVME_IDENTIFY_CONTROLLER,
                       NVME_INVALID_NAMESPACE);
        length = NVME_PAGE_SIZE;
        break;
    case NVME_GET_LOG_PAGE:
        length = 4 * ((std::uint64_t{command.cdw11 & 0xffff} << 16 | command.cdw10 >> 16) + 1);
        break;
    case NVME_SECURITY_SEND:
    case NVME_SECURITY_RECEIVE:
        length = command.cdw11;
        break;
    case NVME_NAMESPACE_MANAGEMENT:
    case NVME_NAMESPACE_ATTACHMENT:
        status.require(!provisioned, NVME_INVALID_OPCODE);
        length = command.opcode == NVME_NAMESPACE_MANAGEMENT && selector == NVME_NAMESPACE_DELETE ? 0 : NVME_PAGE_SIZE;
        break;
    default:
        status.fail(NVME_INVALID_OPCODE);
    }
    if (length && status.require(*length <= DriveQueues::largest_window, NVME_INVALID_FIELD))
        co_await pass_on(command, *length, answer, at);
}

void Channel::create_queue(const nvme_command& command, Status& status) {
    using State = QueuePair::State;
    const bool is_completion = command.opcode == NVME_CREATE_CQ;
    const std::uint16_t id = command.cdw10, target = command.cdw11 >> 16;
    const std::uint32_t size = (command.cdw10 >> 16) + 1;
    if (!status.require(is_io_queue(id), NVME_INVALID_QUEUE_ID))
        return;
    QueuePair& pair = own_->pairs.at(id);
    status.require(is_completion ? !pair.completion : pair.submission == State::absent, NVME_INVALID_QUEUE_ID);
    status.require(size >= 2 && size <= SSD_MAX_QUEUE_SIZE &&
                       (configuration() & NVME_CC_ENTRY_SIZES_MASK) == NVME_CC_ENTRY_SIZES,
                   NVME_INVALID_QUEUE_SIZE);
    status.require(command.cdw11 & NVME_QUEUE_CONTIGUOUS, NVME_INVALID_FIELD);
    status.require(command.prp1 % NVME_PAGE_SIZE == 0, NVME_INVALID_PRP_OFFSET);
    if (is_completion)
        status.require(target < SSD_QUEUE_PAIRS, NVME_INVALID_VECTOR);
    else if (status.require(is_io_queue(target), NVME_INVALID_QUEUE_ID))
        status.require(own_->pairs.at(target).completion, NVME_INVALID_CQ);
    if (!status.ok())
        return;

    pair = is_completion ? QueuePair{pair.submission, true, pair.completes_in}
                         : QueuePair{State::present, pair.completion, target};
    set_up_queue(command.prp1, {static_cast<std::uint16_t>(size), id, target, is_completion,
                                is_completion && (command.cdw11 & NVME_QUEUE_INTERRUPTS)});
}

kit::Task Channel::delete_queue(const nvme_command& command, Status& status, kit::Cursor& at) {
    using State = QueuePair::State;
    const bool is_completion = command.opcode == NVME_DELETE_CQ;
    const std::uint16_t id = command.cdw10;
    if (!status.require(is_io_queue(id), NVME_INVALID_QUEUE_ID))
        co_return;
    QueuePair& pair = own_->pairs.at(id);
    const auto uses_it = [id](const QueuePair& other) {
        return other.submission != State::absent && other.completes_in == id;
    };
    status.require(is_completion ? pair.completion : pair.submission == State::present, NVME_INVALID_QUEUE_ID);
    if (!status.require(!is_completion || std::ranges::none_of(own_->pairs, uses_it), NVME_INVALID_QUEUE_DELETION))
        co_return;

    set_up_queue(0, {.id = id, .is_completion = is_completion});
    if (is_completion) {
        pair.completion = false;
    } else {
        pair.submission = State::going;
        for (Slot& slot : own_->slots)
            if (slot.active && slot.queue == id)
                stop(slot, NVME_ABORTED_BY_SQ_DELETION);
        co_await await_idle(id, at);
        pair.submission = State::absent;
    }
}

/// An event request waits in the drive, and so is withdrawn there.
kit::Task Channel::abort(const nvme_command& command, Answer& answer, kit::Cursor& at) {
    constexpr std::uint32_t not_aborted = 1;
    co_await at.sync();
    if (!answer.status.require(own_->aborting < abort_limit, NVME_ABORT_LIMIT_EXCEEDED))
        co_return;
    answer.result = not_aborted;
    const auto victim = std::ranges::find_if(own_->slots, [&](const Slot& slot) {
        return slot.active && slot.queue == (command.cdw10 & 0xffff) && slot.command.id == command.cdw10 >> 16;
    });
    if (victim == own_->slots.end())
        co_return;

    ++own_->aborting;
    if (victim->queue == 0 && victim->command.opcode == NVME_ASYNC_EVENT) {
        co_await queues_.abort(victim->answer, answer, at);
    } else if (stop(*victim, NVME_ABORT_REQUESTED)) {
        co_await victim->completed.wait();
        answer.result = 0;
    }
    --own_->aborting;
}

void Channel::count_queues(const nvme_command& command, Answer& answer) const {
    constexpr std::uint32_t most = SSD_QUEUE_PAIRS - 2; // Without the admin pair, and counted from zero
    Status& status = answer.status;
    if (command.opcode == NVME_GET_FEATURES) {
        status.require(selection_of(command) <= NVME_SELECT_CAPABILITIES, NVME_INVALID_FIELD);
    } else {
        status.require((command.cdw11 & 0xffff) != 0xffff && command.cdw11 >> 16 != 0xffff, NVME_INVALID_FIELD);
        status.require(command.cdw10 >> 31 == 0, NVME_FEATURE_NOT_SAVEABLE);
        status.require(std::ranges::none_of(own_->pairs, &QueuePair::completion), NVME_COMMAND_SEQUENCE_ERROR);
    }
    constexpr std::uint32_t changeable = 1 << 2;
    if (status.ok())
        answer.result = selection_of(command) == NVME_SELECT_CAPABILITIES ? changeable : most << 16 | most;
}

kit::Task Channel::pass_on(nvme_command command, std::uint64_t length, Answer& answer, kit::Cursor& at) {
    const bool to_host = (command.opcode & NVME_DATA_TO_HOST) != 0;
    std::vector<std::uint8_t> data(length);
    HostBuffer host(memory_);
    if (length > 0)
        co_await host.locate(command, length, answer.status, at);
    if (length > 0 && answer.status.ok() && !to_host)
        co_await host.transfer(tlm::TLM_READ_COMMAND, 0, data, answer.status, at);
    command.metadata = command.prp1 = command.prp2 = 0;
    if (answer.status.ok())
        co_await queues_.exchange(DriveQueues::admin, command, data, answer, at);
    if (command.opcode == NVME_SECURITY_SEND)
        volume_.unmount();
    if (answer.status.ok() && volume_.region().key != 0)
        filter(command, data, answer);
    if (length > 0 && answer.status.ok() && to_host)
        co_await host.transfer(tlm::TLM_WRITE_COMMAND, 0, data, answer.status, at);
}

/// If the host could be told that writes are durable when the engine takes them not to be, a cut would roll them back.
void Channel::filter(const nvme_command& command, ByteSpan data, Answer& answer) {
    const std::uint8_t selector = command.cdw10;
    if (command.opcode == NVME_IDENTIFY)
        filter_identity(command, data);
    else if (command.opcode == NVME_GET_LOG_PAGE)
        filter_log(command, data);
    else if (command.opcode == NVME_SET_FEATURES && selector == NVME_FEATURE_WRITE_CACHE)
        volume_.write_cache_disabled() = (command.cdw11 & 1) == 0;
    else if (command.opcode == NVME_GET_FEATURES && selector == NVME_FEATURE_WRITE_CACHE &&
             selection_of(command) == NVME_SELECT_CURRENT)
        answer.result = !volume_.write_cache_disabled();
}

void Channel::filter_log(const nvme_command& command, ByteSpan data) const {
    const Region& region = volume_.region();
    const std::uint8_t log = command.cdw10;
    const std::uint64_t offset = std::uint64_t{command.cdw13} << 32 | command.cdw12;
    if (log == NVME_LOG_ERRORS) {
        own_->errors.read(offset, data);
    } else if (log == NVME_LOG_HEALTH) {
        edit_word(data, offset, offsetof(nvme_health_log, media_errors),
                  [&](std::uint32_t& count) { count += region.failed_checks; });
        edit_word(data, offset, offsetof(nvme_health_log, error_entries),
                  [&](std::uint32_t& count) { count = region.errors; });
    } else if (log == NVME_LOG_COMMANDS) {
        for (std::size_t index = 0; index < 2 * 256; ++index)
            if (is_hidden(index % 256, index < 256))
                edit_word(data, offset, index * sizeof(std::uint32_t), [](std::uint32_t& effects) { effects = 0; });
    }
}

void Channel::filter_identity(const nvme_command& command, ByteSpan page) const {
    const Region& region = volume_.region();
    const std::uint8_t what = command.cdw10;
    if (what == NVME_IDENTIFY_CONTROLLER) {
        edit<nvme_controller_data>(page, [&](nvme_controller_data& data) {
            data.nn = region.namespaces;
            data.tnvmcap = data.unvmcap = {};
            data.mdts = transfer_shift;
            data.encryption = SSD_ENCRYPT_NEVER; // The host's key slots choose nothing.
            data.acl = abort_limit - 1;
            data.elpe = ErrorLog::size - 1;
            data.oacs &= NVME_OACS_SECURITY | NVME_OACS_FORMAT | NVME_OACS_FIRMWARE | NVME_OACS_SELF_TEST;
            data.oncs &=
                NVME_ONCS_DATASET_MANAGEMENT | NVME_ONCS_WRITE_ZEROES | NVME_ONCS_SAVED_FEATURES | NVME_ONCS_TIMESTAMP;
            data.sgls = data.sanicap = data.ocfs = 0;
            data.fna &= ~NVME_FNA_CRYPTO_ERASE;
            data.vwc = (data.vwc & ~1) | region.has_write_cache;
        });
    } else if (what == NVME_IDENTIFY_NAMESPACE) {
        edit<nvme_namespace_data>(page, [&](nvme_namespace_data& data) {
            data.nsze = data.ncap = data.nuse = region.blocks;
            data.nlbaf = data.flbas = 0;
            data.mssrl = data.mcl = data.msrc = 0;
            std::ranges::fill(data.lbaf, nvme_lba_format{});
            data.lbaf[0] = {.lbads = static_cast<std::uint8_t>(std::countr_zero(sector_size))};
        });
    } else if (lists_namespaces(what)) {
        edit<std::array<std::uint32_t, NVME_PAGE_SIZE / 4>>(page, [&](auto& list) {
            list = {};
            for (std::uint64_t later = command.nsid + 1ULL; later <= region.namespaces; ++later)
                list.at(later - command.nsid - 1) = later;
        });
    }
}

} // namespace coffer::dshield
