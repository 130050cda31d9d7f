#include "platform/bench/guest/debian.hpp"

#include <sstream>

namespace coffer::bench {

Debian::Debian(machines::Machine& machine, Supervisor& supervisor, Guest& guest, Measurement& measurement, Marks& marks)
    : PowerClient(machine.context.power), host_(machine.host), supervisor_(supervisor), guest_(guest),
      measurement_(measurement), marks_(marks) {
    host_.channels.output = [this](unsigned port, ByteView data) {
        port == command_port ? take_frames(text_of(data)) : take_marks(text_of(data));
    };
}

void Debian::boot(const DebianRequest& request) {
    if (const auto remedy = request.unbuilt())
        throw kit::InputError("{}", *remedy);
    SharedFolder share(request.share, request.may_change_share, std::bind_front(&peripherals::Rtc::time, &host_.rtc));
    const Measurement::Interlude unmeasured(measurement_);
    guest_.boot(request.boot_request());
    host_.root_disk.contents = root_.emplace(request.folder / "root.img").bytes;
    host_.share.server = std::bind_front(&SharedFolder::serve, &share_.emplace(std::move(share)));
    await([this] { return is_ready_; }, "it had booted");
}

void Debian::require_ready() const {
    supervisor_.require_power();
    if (!is_ready_)
        throw kit::InputError("the host does not run the Debian guest; call debian.boot after each cut");
    if (command_)
        throw kit::InputError("the guest is still running a command that ran out of time; boot it again");
}

int Debian::run(const Command& command, std::optional<Time> timeout) {
    require_ready();
    std::string frame(text_of(bytes_of(command.terminal)));
    for (const std::string& word : command.words) {
        if (word.find('\0') != std::string::npos)
            throw kit::InputError("a command cannot have a zero byte in it");
        frame.append(word).push_back('\0');
    }
    if (frame.size() > GUEST_LONGEST_FRAME)
        throw kit::InputError("a command may be {} long; put it in a script in the shared folder",
                              kit::to_text(Bytes{GUEST_LONGEST_FRAME}));
    command_ = command;
    status_.reset();
    abandoned_for_ = {};
    input_ += command.input.value_or("");
    input_has_ended_ |= command.input.has_value();
    send(GUEST_RUN, frame);
    supervisor_.guest_may_sleep = true;
    await([this] { return status_.has_value(); }, "the command had ended", timeout);
    marks_.close();
    if (abandoned_for_)
        std::rethrow_exception(abandoned_for_);
    return *status_;
}

void Debian::abandon(std::exception_ptr error) {
    if (!command_ || abandoned_for_)
        return;
    abandoned_for_ = std::move(error);
    send(GUEST_KILL);
}

void Debian::shut_down() {
    require_ready();
    const Measurement::Interlude unmeasured(measurement_);
    send(GUEST_SHUT_DOWN);
    await([this] { return guest_.status().has_value(); }, "it had shut down");
    guest_.await_end();
}

/// A restart leaves the guest without its devices, and so is taken for an end.
void Debian::await(const std::function<bool()>& done, std::string_view what, std::optional<Time> timeout) {
    const bool in_time =
        guest_.await([&] { return done() || guest_.has_panicked() || guest_.wants_restart(); }, timeout);
    if (done())
        return;
    if (guest_.has_panicked())
        throw kit::Failure("{}", guest_.describe_panic());
    throw kit::Failure("the guest {} before {}; {}",
                       in_time           ? "asked for a restart"
                       : guest_.status() ? "switched off"
                                         : "ran out of time",
                       what, guest_.last_words());
}

void Debian::send(guest_frame_kind kind, std::string_view data) {
    const guest_frame head{kind, static_cast<std::uint32_t>(data.size())};
    host_.channels.input(command_port, view_of(std::string(text_of(bytes_of(head))).append(data)));
}

void Debian::add_input(std::string_view text) {
    input_.erase(0, std::exchange(input_sent_, 0)).append(text);
    send_input();
}

void Debian::end_input() {
    input_has_ended_ = true;
    send_input();
}

void Debian::send_input() {
    const std::string_view next = std::string_view(input_).substr(input_sent_, GUEST_LONGEST_FRAME);
    if ((next.empty() && !input_has_ended_) || !std::exchange(wants_input_, false))
        return;
    send(GUEST_INPUT, next);
    input_sent_ += next.size();
}

void Debian::take_frames(std::string_view more) {
    std::string& bytes = received_.append(more);
    for (guest_frame head; bytes.size() >= sizeof head; bytes.erase(0, sizeof head + head.length)) {
        std::memcpy(&head, bytes.data(), sizeof head);
        if (head.length > GUEST_LONGEST_FRAME) {
            bytes.clear();
            return supervisor_.fault("the guest has sent what is no frame, on the port that is its init's");
        }
        if (bytes.size() < sizeof head + head.length)
            return;
        take(static_cast<guest_frame_kind>(head.kind), std::string_view(bytes).substr(sizeof head, head.length));
        supervisor_.progress();
    }
}

/// What a process in the background prints between commands is dropped.
void Debian::take(guest_frame_kind kind, std::string_view data) {
    if (kind == GUEST_READY) {
        is_ready_ = true;
    } else if (command_ && kind == GUEST_WANTS_INPUT) {
        wants_input_ = true;
        send_input();
    } else if (command_ && (kind == GUEST_OUTPUT || kind == GUEST_ERRORS)) {
        (kind == GUEST_OUTPUT ? command_->output : command_->errors)(data);
    } else if (command_ && kind == GUEST_STATUS && !data.empty()) {
        status_ = static_cast<std::uint8_t>(data.front());
        end_command();
    }
}

void Debian::end_command() {
    command_.reset();
    input_.clear();
    input_sent_ = 0;
    wants_input_ = input_has_ended_ = supervisor_.guest_may_sleep = false;
}

/// Each write to the port comes whole.
void Debian::take_marks(std::string_view text) {
    constexpr std::size_t quoted = 16;
    std::istringstream words{std::string(text)};
    for (std::string word; words >> word;) {
        if (word == "begin")
            marks_.begin();
        else if (word == "end")
            marks_.end();
        else
            abandon(std::make_exception_ptr(kit::InputError(
                "the guest wrote {:?} to /dev/coffer-mark; write \"begin\" or \"end\"", word.substr(0, quoted))));
    }
}

/// Nothing that the guest has done to its root outlasts the power.
void Debian::power_off() {
    if (!root_)
        return;
    host_.root_disk.contents = {};
    host_.share.server = {};
    root_.reset();
    share_.reset();
    is_ready_ = false;
    received_.clear();
    end_command();
    marks_.close();
}

} // namespace coffer::bench
