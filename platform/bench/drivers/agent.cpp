#include "platform/bench/drivers/agent.hpp"

#include "firmware/abi/nvme_data.h"
#include "platform/bench/drivers/nvme_names.hpp"
#include "platform/support/firmware.hpp"

#include <boost/algorithm/string/trim.hpp>

#include <cstring>

namespace coffer::bench {
namespace {

constexpr std::size_t longest_console = 1 << 20, most_in_flight = 4096;

constexpr std::uint64_t whole_pages(std::uint64_t bytes) {
    return (bytes + NVME_PAGE_SIZE - 1) / NVME_PAGE_SIZE * NVME_PAGE_SIZE;
}

/// Of the pages that hold a request and its PRP list.
constexpr std::uint64_t head_size_for(std::uint64_t data_size, std::uint32_t list_offset) {
    const std::uint64_t list_entries = data_size / NVME_PAGE_SIZE;
    return whole_pages(list_offset + (list_entries + list_entries / 256 + 1) * 8);
}

bool has_data_for_host(const request& contents) {
    return contents.kind == REQUEST_LOAD || contents.kind == REQUEST_KERNEL ||
           (contents.kind <= REQUEST_ADMIN && (contents.command.opcode & NVME_DATA_TO_HOST));
}

IoMonitor::Bounds bounds_of(const machines::Machine& machine) {
    if (machine.drives.empty())
        return {};
    const ssd::Geometry& flash = machine.drives.front().geometry;
    return {static_cast<unsigned>(machine.drives.size()),
            static_cast<std::uint32_t>(*flash.namespaces + *flash.spare_nsids),
            std::uint64_t{flash.pages()} * SSD_SECTORS_PER_PAGE};
}

Command identify(nvme_identify_what what, unsigned drive, std::uint32_t nsid) {
    return {.kind = REQUEST_ADMIN,
            .entry = {.opcode = NVME_IDENTIFY, .nsid = nsid, .cdw10 = what},
            .length = NVME_PAGE_SIZE,
            .drive = drive};
}

} // namespace

void Completion::require_success(std::string_view what) const {
    if (!ok())
        throw kit::Failure("{} failed: {}", what, describe_status(status));
}

Agent::Agent(machines::Machine& machine, Supervisor& supervisor, Findings& findings)
    : PowerClient(machine.context.power), monitor(bounds_of(machine), findings), host_(machine.host),
      firmware_(support::firmware_path("agent")), drives_(machine.drives.size()), findings_(findings),
      supervisor_(supervisor), live_(machine.context.power) {
    host_.mailbox.done = std::bind_front(&Agent::finished, this);
    host_.mailbox.announced = std::bind_front(&Agent::announced, this);
    host_.debugger.revoked = [this](std::uint64_t, std::uint64_t) { live_->memory.reset(); };
    take_host();
}

void Agent::take_host() {
    has_host_ = true;
    host_.firmware = &firmware_;
    host_.boot_files = nullptr;
    host_.uart.transmit = [this](char character) {
        if (console_.size() < longest_console) {
            console_ += character;
            supervisor_.pet();
        }
    };
    host_.finisher.finished = [this](std::optional<int> status) {
        supervisor_.fault(status ? fmt::format("the host's firmware ended the simulation with status {}", *status)
                                 : "the host's firmware asked for a restart");
    };
}

void Agent::step_aside() {
    has_host_ = false;
    if (runs_software)
        runs_software();
}

void Agent::require_host() const {
    supervisor_.require_power();
    if (!has_host_)
        throw kit::InputError("the host runs the software that was booted; power.cut() and power.on() bring the agent "
                              "back, which this call needs");
}

void Agent::submit(const Command& command, Done done) {
    require_host();
    if (std::max<std::size_t>(command.length, command.data.size()) > longest_buffer)
        throw kit::InputError("a command's data may be at most {} long", kit::to_text(Bytes{longest_buffer}));
    if (command.data_offset >= NVME_PAGE_SIZE || command.list_offset < sizeof(request) ||
        command.list_offset >= NVME_PAGE_SIZE || command.list_offset % 8 != 0)
        throw kit::InputError("data_offset must be 0 to 4095, and list_offset a multiple of 8 from {} to 4088",
                              sizeof(request));
    const auto length = std::max<std::uint32_t>(command.length, command.data.size());
    const std::uint64_t data_size = whole_pages(command.data_offset + length);
    const std::uint64_t head_size = head_size_for(data_size, command.list_offset);
    unsigned& queued = command.kind == REQUEST_IO ? live_->io_queued.at(command.hart) : live_->admin_queued;
    const unsigned depth = command.kind == REQUEST_IO ? AGENT_QUEUE_DEPTH : AGENT_ADMIN_DEPTH;

    std::optional<std::uint64_t> address;
    const auto has_room = [&] { return queued < depth && (address = live_->pool.take(head_size + data_size)); };
    supervisor_.await(std::cref(has_room));
    ++queued;
    if ((command.kind == REQUEST_RUN || command.kind == REQUEST_KERNEL) && runs_software)
        runs_software();

    const request contents{.command = command.entry,
                           .data = *address + head_size + command.data_offset,
                           .prp_list = *address + command.list_offset,
                           .length = length,
                           .kind = static_cast<std::uint16_t>(command.kind),
                           .drive = static_cast<std::uint16_t>(command.drive)};
    poke(*address, bytes_of(contents));
    poke(contents.data, command.data);
    // What the drive does not fill in must not pass for data, as the remains of an earlier request could.
    poison(contents.data + command.data.size(), length - command.data.size());

    live_->in_flight.insert_or_assign(*address, InFlight{contents, monitor.begin(contents, command.data),
                                                         std::move(done), head_size + data_size, &queued});
    host_.mailbox.post(command.hart, *address);
}

bool Agent::has_room_for(unsigned commands, std::uint32_t length, unsigned hart) const {
    const std::uint64_t data_size = whole_pages(length);
    return live_->io_queued.at(hart) + commands <= AGENT_QUEUE_DEPTH &&
           live_->pool.room_for(head_size_for(data_size, Command{}.list_offset) + data_size) >= commands;
}

ByteSpan Agent::directly(std::uint64_t address, std::size_t length) const {
    const std::optional<tlm::tlm_dmi>& memory = live_->memory;
    if (!memory || address < memory->get_start_address() || address > memory->get_end_address() ||
        length > memory->get_end_address() - address + 1)
        return {};
    return {memory->get_dmi_ptr() + (address - memory->get_start_address()), length};
}

void Agent::poke(std::uint64_t address, ByteView data) {
    if (const ByteSpan memory = directly(address, data.size()); memory.size() == data.size())
        copy_bytes(data, memory.data());
    else
        host_.debugger.debug(*kit::Transaction::write(address, data));
}

bool Agent::peek(std::uint64_t address, ByteSpan into) {
    const ByteView memory = directly(address, into.size());
    copy_bytes(memory, into.data());
    return !memory.empty() || host_.debugger.debug(*kit::Transaction::read(address, into));
}

void Agent::poison(std::uint64_t address, std::size_t length) {
    constexpr std::uint8_t pattern = 0xa5;
    if (const ByteSpan memory = directly(address, length); memory.size() == length) {
        std::fill(memory.begin(), memory.end(), pattern);
    } else {
        poison_.resize(std::max(poison_.size(), length), pattern);
        poke(address, ByteView(poison_).first(length));
    }
}

Completion Agent::execute(const Command& command) {
    // If a fault breaks the wait off, the command may still finish.
    const auto result = std::make_shared<std::optional<Completion>>();
    submit(command, [this, result](const Completion& completion) {
        executed_.assign(completion.data.begin(), completion.data.end());
        result->emplace(completion).data = executed_;
    });
    supervisor_.await([&] { return result->has_value(); });
    return **result;
}

ByteView Agent::read_buffer(const request& contents) {
    const std::size_t length = std::min(contents.length, longest_buffer);
    // A request to the kernel is wiped from the host's memory before anyone is told of it.
    if (const ByteView memory = directly(contents.data, length); !memory.empty() && contents.kind != REQUEST_KERNEL)
        return memory;
    buffer_.resize(length);
    return length > 0 && peek(contents.data, buffer_) ? buffer_ : ByteView{};
}

void Agent::announced(std::uint64_t address) {
    if (live_->in_flight.size() >= most_in_flight)
        return supervisor_.fault(fmt::format("the host announced a request with {} unfinished", most_in_flight));
    request contents{};
    if (live_->in_flight.contains(address) || !peek(address, bytes_of(contents)))
        return supervisor_.fault(fmt::format("the host announced a request at {:#x} that cannot be one", address));
    live_->in_flight[address] = {contents, monitor.begin(contents, read_buffer(contents)),
                                 [this, contents, began = kit::now()](const Completion& completion) {
                                     guest_finished(contents, completion, kit::now() - began);
                                 }};
}

void Agent::finished(std::uint64_t address) {
    auto entry = live_->in_flight.extract(address);
    if (!entry)
        return supervisor_.fault(fmt::format("the host finished a request at {:#x} that is not in flight", address));
    const InFlight& flight = entry.mapped();
    request answer{};
    peek(address, bytes_of(answer));

    Completion completion{static_cast<std::uint16_t>(answer.status & NVME_STATUS_MASK), answer.result};
    completion.failed_at = answer.command.prp2;
    if (has_data_for_host(flight.contents))
        completion.data = read_buffer(flight.contents);
    // Data that are verified only when they are loaded. The application would have met a bus error, and lost the pages.
    if (flight.queue != nullptr && has_data_for_host(flight.contents) &&
        completion.data.size() < flight.contents.length) {
        if (completion.ok())
            findings_.add_alarm("link",
                                fmt::format("bus error in the data of a read from drive {}", flight.contents.drive));
        completion.status = completion.ok() ? std::uint16_t{REQUEST_BUS_ERROR} : completion.status;
        poison(address, flight.size);
    }
    completion.verified_bytes = monitor.end(flight.watch, completion.ok(), completion.data, completion.result);
    if (flight.contents.kind == REQUEST_KERNEL) // Passphrases and plaintext, which are the script's and not the host's.
        poison(address, flight.size);
    if (flight.queue != nullptr) {
        --*flight.queue;
        live_->pool.give_back(address, flight.size);
    }
    if (finished_count != nullptr)
        ++*finished_count;
    if (flight.done)
        flight.done(completion);
    supervisor_.progress();
}

bool Agent::time_out() {
    std::map<std::uint64_t, Done> waiting; // In an order that does not depend on the library
    for (auto& [address, flight] : live_->in_flight)
        if (flight.done && flight.queue != nullptr && flight.contents.kind <= REQUEST_ADMIN)
            waiting[address] = std::exchange(flight.done, {});
    for (const auto& [address, done] : waiting)
        done({timed_out});
    return !waiting.empty();
}

void Agent::power_on() {
    if (const auto memory = host_.debugger.direct(BOARD_RAM + AGENT_BUFFERS); memory && memory->is_read_write_allowed())
        live_->memory = memory;
}

void Agent::power_off() {
    monitor.scoreboard.power_cut();
    console_.clear();
}

Completion Agent::control_request(std::string_view what, const Command& command) {
    console_.clear();
    const Completion completion = execute(command);
    if (completion.status == REQUEST_BUS_ERROR)
        throw kit::Failure("{} failed: {}", what, describe_bus_error(completion.failed_at));
    if (!completion.ok()) {
        boost::trim(console_);
        throw kit::Failure("{} failed: {}", what, console_.substr(console_.rfind('\n') + 1));
    }
    return completion;
}

void Agent::connect() {
    control_request("starting the drive", {.kind = REQUEST_CONNECT});
    if (drives_ == 0)
        return;
    const Completion controller = execute(identify(NVME_IDENTIFY_CONTROLLER, 0, 0));
    controller.require_success("Identify");
    const std::uint32_t nsids =
        std::min<std::uint32_t>(part_of<nvme_controller_data>(controller.data).nn, SSD_MAX_NAMESPACES);
    const Completion first = execute(identify(NVME_IDENTIFY_NAMESPACE, 0, 1));
    first.require_success("Identify");
    monitor.identified(part_of<nvme_namespace_data>(first.data).nsze);
    // The monitor learns the size of their blocks from these. A drive may be gone.
    for (unsigned drive = 0; drive < drives_; ++drive)
        for (std::uint32_t nsid = drive == 0 ? 2 : 1; nsid <= nsids; ++nsid)
            execute(identify(NVME_IDENTIFY_NAMESPACE, drive, nsid));
}

void Agent::shut_down() {
    control_request("shutting the drive down", {.kind = REQUEST_SHUT_DOWN});
}

void Agent::install(const cpu::ElfImage& image) {
    require_host();
    for (const auto& segment : image.segments())
        host_.debugger.debug(*kit::Transaction::write(segment.address, std::vector<std::uint8_t>(segment.memory_size)));
    host_.load(image);
    know_symbols(image);
}

void Agent::know_symbols(const cpu::ElfImage& image) {
    if (std::ranges::count(host_.processor.programs, &image) == 0)
        host_.processor.programs.push_back(&image);
}

std::string Agent::pack(const std::vector<std::string>& arguments) {
    if (arguments.size() > AGENT_MOST_ARGUMENTS)
        throw kit::InputError("a program takes at most {} arguments", AGENT_MOST_ARGUMENTS - 1);
    std::string strings;
    for (const std::string& argument : arguments)
        strings.append(argument, 0, argument.find('\0')).push_back('\0');
    return strings;
}

std::string Agent::run_program(cpu::ElfImage program, const std::vector<std::string>& arguments) {
    require_host();
    const std::string strings = pack(arguments);
    constexpr std::uint64_t area = BOARD_RAM + AGENT_PROGRAM;
    for (const auto& segment : program.segments())
        if (segment.address - area >= AGENT_PROGRAM_SIZE ||
            segment.memory_size > area + AGENT_PROGRAM_SIZE - segment.address)
            throw kit::InputError("{}: a program for host.exec must lie in the 16 MiB at {:#x}; link it there",
                                  program.path().string(), area);
    program_ = std::move(program);
    install(*program_);

    const nvme_command call{.prp1 = program_->entry(), .cdw10 = static_cast<std::uint32_t>(arguments.size())};
    const Completion completion =
        control_request("the program", {.kind = REQUEST_RUN, .entry = call, .data = view_of(strings)});
    if (completion.result != 0)
        throw kit::Failure("{} ended with status {}: {}", arguments.front(), static_cast<int>(completion.result),
                           boost::trim_copy(console_));
    return console_;
}

} // namespace coffer::bench
