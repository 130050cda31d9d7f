#pragma once

#include "platform/bench/guest/guest.hpp"
#include "platform/bench/guest/private_mapping.hpp"
#include "platform/bench/guest/shared_folder.hpp"
#include "platform/bench/marks.hpp"

namespace coffer::bench {

/// The Debian guest. It gives the board's Virtio devices their contents, and has the guest's init run commands.
class Debian : kit::PowerClient {
public:
    struct Command {
        std::vector<std::string> words;
        guest_terminal terminal = {};
        std::function<void(std::string_view)> output, errors;
        std::optional<std::string> input = {}; ///< All of it, unless it is to come by `add_input`
    };

    Debian(machines::Machine& machine, Supervisor& supervisor, Guest& guest, Measurement& measurement, Marks& marks);

    /// Blocks until it is ready for a command. None of that is measured.
    void boot(const DebianRequest& request);
    /// Blocks until the command has ended, and returns its status. Throws Failure if the guest stops first.
    int run(const Command& command, std::optional<Time> timeout = {});
    /// Ends all processes, unmounts, shuts the drives down, and switches off. None of that is measured.
    void shut_down();

    /// Kills the command that is running. `run` then throws the error, and the guest is ready for another.
    void abandon(std::exception_ptr error);
    /// For the command that is running, or else for the next. It is sent as the command takes it.
    void add_input(std::string_view text);
    void end_input();
    /// Whether the command has been sent all that was added, and has room for more.
    bool wants_input() const { return wants_input_; }

private:
    enum Port : unsigned { command_port, mark_port };

    void require_ready() const;
    void await(const std::function<bool()>& done, std::string_view what, std::optional<Time> timeout = {});
    void send(guest_frame_kind kind, std::string_view data = {});
    void send_input();
    void take_frames(std::string_view more);
    void take(guest_frame_kind kind, std::string_view data);
    void end_command();
    void take_marks(std::string_view text);
    void power_off() override;

    machines::Host& host_;
    Supervisor& supervisor_;
    Guest& guest_;
    Measurement& measurement_;
    Marks& marks_;
    std::optional<PrivateMapping> root_;
    std::optional<SharedFolder> share_;

    bool is_ready_ = false;
    std::string received_; ///< Of a frame that is not yet whole
    std::optional<Command> command_;
    std::optional<int> status_;
    std::exception_ptr abandoned_for_;
    std::string input_;
    std::size_t input_sent_ = 0;
    bool wants_input_ = false, input_has_ended_ = false;
};

} // namespace coffer::bench
