#include "platform/bench/drivers/disk.hpp"

#include "models/ssd/generated_data.hpp"
#include "platform/bench/drivers/nvme_names.hpp"

namespace coffer::bench {
namespace {

using workload::Operation;

constexpr std::uint64_t longest_transfer = (1_MiB).count / NVME_BLOCK_SIZE;
constexpr std::uint64_t longest_range = 1ULL << 31;

} // namespace

void address_blocks(nvme_command& command, std::uint64_t lba, std::uint32_t blocks, bool fua) {
    command.cdw10 = static_cast<std::uint32_t>(lba);
    command.cdw11 = static_cast<std::uint32_t>(lba >> 32);
    command.cdw12 = (blocks - 1) | (fua ? NVME_IO_FUA : 0);
}

void Disk::Outcome::require_success(const Request& request) const {
    if (status == NVME_SUCCESS)
        return;
    const std::string range =
        request.operation == Operation::flush ? "" : fmt::format(" of {} blocks at {}", request.blocks, request.lba);
    throw kit::Failure("{}{} failed: {}{}", name_of(request.operation), range, describe_status(status),
                       alarm.empty() ? "" : fmt::format(" (after a {})", alarm));
}

Disk::Disk(Agent& agent, Supervisor& supervisor, Measurement& measurement, const Findings& findings,
           kit::Random& random)
    : agent_(agent), supervisor_(supervisor), measurement_(measurement), findings_(findings), random_(random) {
    agent.guest_finished = [this](const request& contents, const Completion& completion, Time latency) {
        tally(static_cast<request_kind>(contents.kind), contents.drive, contents.command, completion, latency);
    };
}

Command Disk::command_for(const Request& request, std::uint64_t done, std::uint64_t blocks) {
    constexpr std::array<std::uint8_t, 4> opcodes{NVME_READ, NVME_WRITE, NVME_DATASET_MANAGEMENT, NVME_FLUSH};
    Command command{
        .entry = {.opcode = opcodes.at(static_cast<int>(request.operation)), .nsid = request.nsid, .cdw2 = request.key},
        .hart = request.hart,
        .drive = request.drive};
    const unsigned shift = agent_.monitor.shift_of(request.drive, request.nsid);
    if (request.operation == Operation::trim) {
        const nvme_range range{0, static_cast<std::uint32_t>(blocks >> shift), (request.lba + done) >> shift};
        scratch_.assign(bytes_of(range).begin(), bytes_of(range).end());
        command.data = scratch_;
        command.entry.cdw11 = NVME_DSM_DEALLOCATE;
    } else if (request.operation != Operation::flush) {
        address_blocks(command.entry, (request.lba + done) >> shift, blocks >> shift, request.fua);
        command.length = blocks * NVME_BLOCK_SIZE;
    }
    if (request.operation == Operation::write && request.source.empty()) {
        scratch_.resize(command.length);
        ssd::fill_sectors(random_, scratch_);
        command.data = scratch_;
    } else if (request.operation == Operation::write) {
        command.data = request.source.subspan(done * NVME_BLOCK_SIZE, command.length);
    }
    return command;
}

bool Disk::has_room_for(const Request& request) const {
    if (request.operation == Operation::trim || request.operation == Operation::flush)
        return agent_.has_room_for(1, request.operation == Operation::trim ? sizeof(nvme_range) : 0, request.hart);
    return agent_.has_room_for(std::min<std::uint64_t>((request.blocks + longest_transfer - 1) / longest_transfer, 32),
                               std::min(request.blocks, longest_transfer) * NVME_BLOCK_SIZE, request.hart);
}

void Disk::start(const Request& request, Done done) {
    struct Transfer {
        Request request;
        Done done;
        std::uint64_t commands_left;
        Outcome outcome;
    };
    if (const std::uint64_t each = 1U << agent_.monitor.shift_of(request.drive, request.nsid);
        (request.lba | request.blocks) % each != 0)
        throw kit::InputError(
            "a {} of {} bytes at offset {} is not of whole logical blocks, which have {} bytes; align "
            "it, or use a namespace with blocks of 512 bytes",
            name_of(request.operation), request.blocks * NVME_BLOCK_SIZE, request.lba * NVME_BLOCK_SIZE,
            each * NVME_BLOCK_SIZE);
    // The drive would refuse only the commands that run off its end, and the rest of the request would be done.
    const std::uint64_t capacity = agent_.monitor.drive().sectors;
    if (request.blocks > longest_transfer && (request.lba >= capacity || request.blocks > capacity - request.lba))
        return done(request, {NVME_LBA_OUT_OF_RANGE});

    const std::uint64_t step = request.operation == Operation::trim ? longest_range : longest_transfer;
    const std::uint64_t commands = std::max<std::uint64_t>((request.blocks + step - 1) / step, 1);
    const auto progress = kit::make_recycled<Transfer>(Transfer{request, std::move(done), commands});
    for (std::uint64_t first = 0; first < commands * step; first += step) {
        auto finished = [this, progress, first, alarms = findings_.alarms()](const Completion& completion) {
            auto& [whole, report, commands_left, outcome] = *progress;
            if (outcome.status == NVME_SUCCESS)
                outcome.status = completion.status;
            if (!completion.ok() && findings_.alarms() > alarms)
                outcome.alarm = findings_.latest_alarm();
            outcome.verified_bytes += completion.verified_bytes;
            if (whole.destination)
                copy_bytes(completion.data, &(*whole.destination)[first * NVME_BLOCK_SIZE]);
            if (--commands_left > 0)
                return;
            outcome.latency = kit::now() - whole.arrival;
            if (outcome.status == NVME_SUCCESS && whole.is_tallied)
                measurement_.io.record(whole.operation, whole.blocks * NVME_BLOCK_SIZE, outcome.verified_bytes,
                                       outcome.latency);
            report(whole, outcome);
        };
        agent_.submit(command_for(request, first, std::min(step, request.blocks - first)), std::move(finished));
    }
}

void Disk::perform(const Request& request) {
    const auto outcome = std::make_shared<std::optional<Outcome>>();
    start(request, [outcome](const Request&, const Outcome& result) { *outcome = result; });
    supervisor_.await([&] { return outcome->has_value(); });
    (*outcome)->require_success(request);
}

void Disk::tally(request_kind kind, unsigned drive, const nvme_command& command, const Completion& completion,
                 Time latency) {
    if (kind == REQUEST_IO && completion.ok() && command.opcode <= NVME_READ)
        measurement_.record(command,
                            std::uint64_t{nvme_block_count(&command)} * NVME_BLOCK_SIZE
                                << agent_.monitor.shift_of(drive, command.nsid),
                            completion.verified_bytes, latency);
}

} // namespace coffer::bench
