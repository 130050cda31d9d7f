#include "platform/bench/drivers/kernel.hpp"

#include "firmware/abi/pmo.h"
#include "platform/support/firmware.hpp"

#include <boost/algorithm/string/trim.hpp>

#include <cstring>
#include <elf.h>

namespace coffer::bench {
namespace {

bool is_in_user_image(const cpu::ElfImage& program) {
    return USER_IMAGE <= program.entry() && program.entry() < USER_IMAGE_END;
}

/// A POSIX program is known by glibc's ABI note. It finds its thread-local data and its unwinding tables through its
/// own ELF headers. Returns those, or nothing for a minimal program.
ByteView posix_headers(const cpu::ElfImage& program) {
    if (!program.has_abi_note())
        return {};
    const ByteView headers = program.segments().front().headers;
    if (!is_in_user_image(program))
        throw kit::InputError("{}: a POSIX program must begin at {:#x}; link it with -Wl,-Ttext-segment={:#x}",
                              program.path().string(), USER_IMAGE, USER_IMAGE);
    if (headers.size() < sizeof(Elf64_Ehdr) || headers.size() > SYSTEM_PAGE_SIZE)
        throw kit::InputError(
            "{}: its first segment does not begin with the ELF headers; link it with the usual script",
            program.path().string());
    return headers;
}

std::string pack(const cpu::ElfImage& program, const std::vector<std::string>& arguments) {
    const std::string strings = Agent::pack(arguments);
    if (strings.size() > PROGRAM_MOST_ARGUMENT_BYTES)
        throw kit::InputError("a program's arguments may have {} in all",
                              kit::to_text(Bytes{PROGRAM_MOST_ARGUMENT_BYTES}));
    user_program head{.entry = program.entry(), .argument_count = static_cast<std::uint32_t>(arguments.size())};
    std::string bytes(text_of(posix_headers(program)));
    const std::size_t headers_size = bytes.size();
    for (const auto& segment : program.segments()) {
        if (head.segment_count == PROGRAM_MOST_SEGMENTS)
            throw kit::InputError("{}: a user program has at most {} segments; build it with add_user_program",
                                  program.path().string(), int{PROGRAM_MOST_SEGMENTS});
        head.segments[head.segment_count++] = {segment.address, segment.bytes.size(), segment.memory_size};
        bytes += text_of(segment.bytes);
    }
    if (headers_size > 0) {
        auto& first = head.segments[0];
        first = {first.address - headers_size, first.size + headers_size, first.memory_size + headers_size};
        head.elf_header = first.address;
    }
    return std::string(text_of(bytes_of(head))) + bytes + strings;
}

} // namespace

void put_text(char (&field)[SYSTEM_TEXT_SIZE], const std::string& text, std::string_view what) {
    if (text.size() >= sizeof field || text.find('\0') != std::string::npos)
        throw kit::InputError("{} has at most {} bytes, none of them zero", what, sizeof field - 1);
    text.copy(field, text.size());
}

Kernel::Kernel(machines::Machine& machine, Supervisor& supervisor, Agent& agent, Measurement& measurement, Marks& marks)
    : host_(machine.host), supervisor_(supervisor), agent_(agent), measurement_(measurement), marks_(marks),
      live_(machine.context.power) {
    const kit::Scope pmo(machine.registry, "pmo");
#define X(name, statistic, help) pmo_events_.emplace_back(pmo, statistic, "count", help);
    PMO_EVENTS(X)
#undef X
    host_.mailbox.counted = [this](std::uint64_t event, std::uint64_t times) {
        supervisor_.pet();
        if (event < pmo_events_.size())
            pmo_events_[event] += times;
        has_opened_file |= event == MAILBOX_FILE_OPENED;
        has_attached_object |= event == PMO_ATTACHES && times > 0;
    };
}

bool Kernel::is_for_user_space(const cpu::ElfImage& program) {
    return is_in_user_image(program) || !posix_headers(program).empty();
}

void Kernel::start() {
    supervisor_.require_power();
    if (live_->started)
        return;
    if (!kernel_) {
        server_.emplace(support::firmware_path("server"));
        kernel_.emplace(support::firmware_path("kernel"));
        if (const auto ender = kernel_->symbol("process_fault"))
            for (cpu::Hart& hart : host_.harts)
                fatal_faults_.emplace_back(hart, *ender, backtraces_);
    }
    const Measurement::Interlude boot(measurement_);
    agent_.install(*kernel_);
    agent_.know_symbols(*server_);
    kernel_request request{.order = KERNEL_START};
    submit(request, pack(*server_, {"server"}));
    if (request.status != 0)
        throw kit::Failure("the kernel cannot start: {}", describe_ending(request, *server_));
    live_->started = true;
}

std::string Kernel::submit(kernel_request& request, const std::string& rest, std::size_t room) {
    const std::string data = std::string(text_of(bytes_of(request))) + rest;
    backtraces_.clear();
    const Completion completion =
        agent_.control_request("the kernel", {.kind = REQUEST_KERNEL,
                                              .entry = {.prp1 = kernel_->entry()},
                                              .data = view_of(data),
                                              .length = static_cast<std::uint32_t>(data.size() + room)});
    std::memcpy(&request, completion.data.data(), sizeof request);
    return std::string(text_of(completion.data.subspan(sizeof request)));
}

std::string Kernel::describe(int error, const kernel_request& request) const {
    return error == -ERROR_BUS && request.bus_error != 0 ? agent_.describe_bus_error(request.bus_error)
                                                         : system_error_text(error);
}

std::string Kernel::describe_ending(const kernel_request& request, const cpu::ElfImage& program) const {
    std::string text = describe(request.status, request);
    if (request.pc != 0)
        text += fmt::format(" (address {:#x}, pc {:#x} {})", request.address, request.pc, program.locate(request.pc));
    return text;
}

std::string Kernel::run(cpu::ElfImage program, const std::vector<std::string>& arguments) {
    const std::string packed = pack(program, arguments);
    start();
    program_ = std::move(program);
    agent_.know_symbols(*program_);
    kernel_request request{.order = KERNEL_RUN};
    live_->passphrase.reset(); // The program may format the file system, which voids every derived key.
    try {
        submit(request, packed);
    } catch (const kit::Error&) {
        marks_.close();
        throw;
    }
    marks_.close();

    const std::string output = boost::trim_copy(agent_.console());
    if (request.status < 0)
        throw kit::Failure("{} failed: {}{}{}{}", arguments.front(), describe_ending(request, *program_),
                           output.empty() ? "" : "; it printed: ", output, backtraces_[request.pc]);
    if (request.status > 0)
        throw kit::Failure("{} ended with status {}: {}{}", arguments.front(), request.status, output,
                           request.bus_error != 0 ? " (after a " + describe(-ERROR_BUS, request) + ")" : "");
    return agent_.console();
}

Kernel::Reply Kernel::call(const server_call& call, ByteView data, std::size_t room) {
    start();
    if (call.operation == SERVE_FORMAT || call.operation == SERVE_ERASE)
        live_->passphrase.reset();
    kernel_request request{.order = KERNEL_SERVE};
    const std::string answer = submit(request, std::string(text_of(bytes_of(call))).append(text_of(data)), room);
    if (request.status != 0)
        throw kit::Failure("the bench's process has ended: {}", describe_ending(request, *server_));
    decltype(call.result) result = 0;
    std::memcpy(&result, answer.data() + offsetof(server_call, result), sizeof result);
    if (result < 0) {
        const std::string detail = boost::trim_copy(agent_.console());
        throw kit::Failure("{}{}{}", describe(static_cast<int>(result), request), detail.empty() ? "" : ": ", detail);
    }
    return {static_cast<std::uint64_t>(result), answer.substr(sizeof call + data.size())};
}

std::uint64_t Kernel::fault_in(std::uint64_t address, bool is_write) {
    start();
    kernel_request request{.order = KERNEL_FAULT};
    page_request page{.address = address, .is_write = is_write};
    const std::string answer = submit(request, std::string(text_of(bytes_of(page))));
    if (request.status != 0)
        throw kit::Failure("a page fault failed: {}", describe(request.status, request));
    std::memcpy(&page, answer.data(), sizeof page);
    return page.entry;
}

void Kernel::present(const std::string& passphrase) {
    if (live_->passphrase == passphrase)
        return;
    server_call derive{.operation = SERVE_PASSPHRASE};
    put_text(derive.other, passphrase, "a passphrase");
    live_->passphrase.reset();
    call(derive);
    live_->passphrase = passphrase;
}

} // namespace coffer::bench
