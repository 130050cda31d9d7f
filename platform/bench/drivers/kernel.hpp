#pragma once

#include "firmware/abi/kernel.h"
#include "platform/bench/drivers/agent.hpp"
#include "platform/bench/marks.hpp"
#include "platform/instruments/debug/backtrace.hpp"

namespace coffer::bench {

/// The bench's end of the host's kernel, which it starts when it is first needed after each power-on. It runs user
/// programs there, and makes system calls through a process of its own: the server.
class Kernel {
public:
    struct Reply {
        std::uint64_t result;
        std::string data;
    };

    Kernel(machines::Machine& machine, Supervisor& supervisor, Agent& agent, Measurement& measurement, Marks& marks);

    static bool is_for_user_space(const cpu::ElfImage& program);
    /// Runs it as a process, and returns what it printed. Throws Failure unless its status is zero.
    std::string run(cpu::ElfImage program, const std::vector<std::string>& arguments);

    /// The reply has `room` bytes of data. Throws Failure with the text of the error if the call fails.
    Reply call(const server_call& call, ByteView data = {}, std::size_t room = 0);
    /// Has the server derive its key from a passphrase, unless it has that one already.
    void present(const std::string& passphrase);

    /// Has the kernel serve a page fault in the server's address space. Returns the physical address of the page's
    /// entry in the page table.
    std::uint64_t fault_in(std::uint64_t address, bool is_write);

    bool has_opened_file = false, has_attached_object = false; ///< For any process, at any time in the run

    /// What the server has open lasts while this stays the same.
    std::uint64_t life() const { return supervisor_.cuts(); }

private:
    struct Volatile {
        bool started = false;
        std::optional<std::string> passphrase;
    };

    void start();
    /// Returns what followed the request when it was done.
    std::string submit(kernel_request& request, const std::string& rest, std::size_t room = 0);
    std::string describe(int error, const kernel_request& request) const;
    std::string describe_ending(const kernel_request& request, const cpu::ElfImage& program) const;

    machines::Host& host_;
    Supervisor& supervisor_;
    Agent& agent_;
    Measurement& measurement_;
    Marks& marks_;
    kit::Powered<Volatile> live_;
    std::deque<kit::Counter> pmo_events_;
    std::optional<cpu::ElfImage> kernel_, server_, program_;
    std::deque<debug::FatalFault> fatal_faults_; ///< One for each hart
    debug::FatalFault::Backtraces backtraces_;   ///< Of the latest request
};

/// Fills in a path or a passphrase of a server_call. Throws InputError if it cannot be one.
void put_text(char (&field)[SYSTEM_TEXT_SIZE], const std::string& text, std::string_view what);

} // namespace coffer::bench
