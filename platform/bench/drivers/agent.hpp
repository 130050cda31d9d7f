#pragma once

#include "platform/bench/drivers/page_pool.hpp"
#include "platform/bench/scoreboards/io_monitor.hpp"
#include "platform/bench/supervisor.hpp"

#include <atomic>
#include <unordered_map>

namespace coffer::bench {

struct Command {
    request_kind kind = REQUEST_IO;
    nvme_command entry{};
    ByteView data;            ///< For the drive
    std::uint32_t length = 0; ///< Of the buffer, if that is to be longer than `data`
    unsigned hart = 0, drive = 0;
    std::uint32_t data_offset = 0;               ///< Of the buffer within its first page
    std::uint32_t list_offset = sizeof(request); ///< Of the PRP list within its first page
};

struct Completion {
    std::uint16_t status = 0; ///< Without the flags
    std::uint32_t result = 0;
    ByteView data; ///< From the drive; valid while `done` is being called
    std::uint64_t verified_bytes = 0;
    std::uint64_t failed_at = 0; ///< With REQUEST_BUS_ERROR

    bool ok() const { return status == NVME_SUCCESS; }
    /// Throws Failure, "`what` failed: ...", unless the command succeeded.
    void require_success(std::string_view what) const;
};

/// The bench's end of the mailbox. It lays requests and their data out in the host's memory, as an application would
/// have, and hands them to the firmware's driver. All that passes is shown to the monitor.
class Agent : kit::PowerClient {
public:
    using Done = kit::Callback<const Completion&>;
    static constexpr std::uint32_t longest_buffer = 32 << 20;

    Agent(machines::Machine& machine, Supervisor& supervisor, Findings& findings);

    /// Its firmware is what the host runs from the next power-on.
    void take_host();
    /// Other software is to have the host, and may change persistent memory unseen. Requests are refused until
    /// `take_host`.
    void step_aside();

    IoMonitor monitor;
    /// Told of each request that a program in the guest made for itself, when it has finished.
    std::function<void(const request&, const Completion&, Time latency)> guest_finished;

    /// Explains the bus error that a request met at an address.
    std::function<std::string(std::uint64_t address)> describe_bus_error;
    /// Told before a program or the kernel runs, which may write anywhere.
    std::function<void()> runs_software;

    std::atomic<std::uint64_t>* finished_count = nullptr; ///< For whoever shows progress

    /// Blocks only while the hart's queue or the memory for requests is full. A cut drops `done` uncalled.
    void submit(const Command& command, Done done);
    /// Whether `submit` would take so many I/O commands, each with `length` bytes of data, without blocking.
    bool has_room_for(unsigned commands, std::uint32_t length, unsigned hart) const;
    /// Blocks until the command has finished. The data is the caller's until its next call.
    Completion execute(const Command& command);

    /// Executes one of the agent's own requests, and throws Failure with what the firmware said if it fails.
    Completion control_request(std::string_view what, const Command& command);

    bool has_io_in_flight() const { return live_->io_queued != decltype(live_->io_queued){}; }

    /// Ends the bench's NVMe commands with the status `timed_out`, as an application would give up on them. The driver
    /// keeps them, and the scoreboard watches them, until they complete or are aborted. False if there are none.
    bool time_out();

    /// Has the firmware find and reset the drives, if there are any, and learns what they are.
    void connect();
    void shut_down();
    /// Runs a program on hart 0, and returns what it printed. Throws Failure unless its status is zero.
    std::string run_program(cpu::ElfImage program, const std::vector<std::string>& arguments);

    /// Loads an image into the host's memory. Both make its symbols known until the next cut, so it must last.
    void install(const cpu::ElfImage& image);
    void know_symbols(const cpu::ElfImage& image);
    /// A program's arguments in a row, each with a final zero. Throws InputError if they are too many.
    static std::string pack(const std::vector<std::string>& arguments);
    /// What the host has printed since the latest control request began.
    const std::string& console() const { return console_; }

private:
    struct InFlight {
        request contents;
        IoMonitor::Watch watch;
        Done done;
        std::uint64_t size = 0;    ///< Of its memory in the pool
        unsigned* queue = nullptr; ///< The count that it is one of
    };
    struct Volatile {
        PagePool pool{BOARD_RAM + AGENT_BUFFERS, AGENT_BUFFERS_SIZE};
        std::unordered_map<std::uint64_t, InFlight, std::hash<std::uint64_t>, std::equal_to<>,
                           kit::Recycling<std::pair<const std::uint64_t, InFlight>>>
            in_flight;
        std::array<unsigned, BOARD_MAX_HARTS> io_queued{};
        unsigned admin_queued = 0;
        std::optional<tlm::tlm_dmi> memory; ///< Around the pool, until it is revoked
    };

    void require_host() const;
    void announced(std::uint64_t address);
    void finished(std::uint64_t address);
    ByteView read_buffer(const request& contents);
    void poison(std::uint64_t address, std::size_t length);
    /// The host's memory itself, if it lends a direct pointer to all of these bytes. Otherwise none.
    ByteSpan directly(std::uint64_t address, std::size_t length) const;
    /// Either is as a hart would see it, and takes no time. A read may meet a bus error.
    void poke(std::uint64_t address, ByteView data);
    bool peek(std::uint64_t address, ByteSpan into);
    void power_on() override;
    void power_off() override;

    machines::Host& host_;
    const cpu::ElfImage firmware_;
    unsigned drives_, has_host_ = false;
    Findings& findings_;
    Supervisor& supervisor_;
    kit::Powered<Volatile> live_;
    std::vector<std::uint8_t> buffer_, executed_, poison_;
    std::string console_;
    std::optional<cpu::ElfImage> program_;
};

} // namespace coffer::bench
