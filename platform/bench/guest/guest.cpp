#include "platform/bench/guest/guest.hpp"

#include "platform/support/firmware.hpp"

#include <boost/algorithm/string/trim.hpp>

namespace coffer::bench {
namespace {

constexpr Bytes longest_unread = 16_MiB;
constexpr std::size_t longest_panic = 4000;

} // namespace

Guest::Guest(machines::Machine& machine, Supervisor& supervisor, Agent& agent, PowerControl& power,
             Measurement& measurement, const Findings& findings)
    : PowerClient(machine.context.power), machine_(machine), host_(machine.host), supervisor_(supervisor),
      agent_(agent), power_(power), measurement_(measurement), findings_(findings) {
    for (unsigned drive = 0; drive < machine.drives.size(); ++drive)
        analysers_.emplace_back(machine, drive, agent.monitor, measurement);
}

void Guest::boot(const BootRequest& request) {
    supervisor_.require_own_thread();
    cpu::ElfImage firmware(support::firmware_path(request.firmware), BOARD_RAM);
    machines::BootFiles files = request.read();
    host_.require_room(firmware, files);

    const PowerControl::Triggers armed = power_.disarm();
    if (machine_.context.power.is_on() && !running_ && machine_.parts.drive) {
        supervisor_.await([&] { return !agent_.has_io_in_flight(); });
        const Measurement::Interlude unmeasured(measurement_);
        agent_.shut_down();
    }
    power_.cut();
    firmware_ = std::move(firmware);
    files_ = std::move(files);
    unread_.clear();
    start();
    power_.arm(armed);
}

void Guest::start() {
    agent_.step_aside();
    host_.firmware = &*firmware_;
    host_.boot_files = &files_;
    host_.uart.transmit = std::bind_front(&Guest::printed, this);
    host_.finisher.finished = [this](std::optional<int> status) {
        if (!status_ && !wants_restart_) {
            status_ = status;
            wants_restart_ = !status;
        }
        supervisor_.progress();
    };
    supervisor_.guest_words = [this] { return prints ? "" : "; " + last_words(); };
    status_.reset();
    recent_.clear();
    has_panicked_ = false;
    running_ = true;

    // The first hart to arrive ends this itself, as it runs on for a quantum before this thread does.
    const auto in_rom = std::make_shared<std::optional<Measurement::Interlude>>(std::in_place, measurement_);
    for (cpu::Hart& hart : host_.harts)
        hart.break_at(firmware_->entry(), [this, in_rom] {
            if (!in_rom->has_value())
                return;
            in_rom->reset();
            watch_drives();
            supervisor_.progress();
        });
    machine_.context.power.turn_on();
    supervisor_.await([&] { return !in_rom->has_value() || status_ || wants_restart_; });
}

/// The agent's block layer shows the scoreboard plaintext, where any other driver finds ciphertext.
void Guest::watch_drives() {
    const auto layer = std::ranges::find(machine_.registry.parameters, "host.block_layer", &kit::ParameterInfo::name);
    sees_as_agent_ = layer == machine_.registry.parameters.end() || layer->value == "none";
    for (NvmeAnalyser& analyser : analysers_)
        sees_as_agent_ &= analyser.attach();
    if (!sees_as_agent_)
        agent_.monitor.scoreboard.forget_all();
}

std::string_view Guest::broken_rule() const {
    for (const NvmeAnalyser& analyser : analysers_)
        if (!analyser.broken_rule().empty())
            return analyser.broken_rule();
    return broken_rule_;
}

void Guest::power_off() {
    broken_rule_ = broken_rule();
    for (NvmeAnalyser& analyser : analysers_) {
        sees_as_agent_ &= analyser.broken_rule().empty();
        analyser.detach();
    }
    if (!std::exchange(sees_as_agent_, true))
        agent_.monitor.scoreboard.forget_all();
    if (std::exchange(running_, false))
        agent_.take_host();
    supervisor_.guest_words = {};
    wants_restart_ = false;
}

void Guest::printed(char character) {
    if (recent_.size() == 2 * longest_panic)
        recent_.erase(0, longest_panic);
    if (character == '\n' && recent_.find("Kernel panic - not syncing", recent_.rfind('\n') + 1) != std::string::npos) {
        has_panicked_ = true;
        supervisor_.progress();
    }
    if (character != '\r')
        recent_ += character;
    if (prints) {
        prints(character);
        return supervisor_.pet();
    }
    if (unread_.size() == longest_unread.count)
        return supervisor_.fault(fmt::format("the guest has printed {} that nothing waited for; {}",
                                             kit::to_text(longest_unread), last_words()));
    if (character != '\r')
        unread_ += character;
    supervisor_.progress();
}

void Guest::require_running() const {
    supervisor_.require_power();
    if (!running_)
        throw kit::InputError("the host runs no software of yours; call host.boot or linux.boot after each cut");
}

void Guest::type(std::string_view text) {
    require_running();
    host_.uart.type(text);
}

bool Guest::await(const std::function<bool()>& done, std::optional<Time> timeout) {
    const auto deadline = timeout ? std::optional(Supervisor::instant_after(*timeout)) : std::nullopt;
    while (!done()) {
        if (status_ || (deadline && kit::now() >= *deadline))
            return false;
        require_running();
        if (wants_restart_) {
            const PowerControl::Triggers armed = power_.disarm();
            power_.cut();
            start();
            power_.arm(armed);
        }
        supervisor_.await([&] { return done() || status_ || wants_restart_; }, deadline);
    }
    return true;
}

std::string Guest::await_text(const std::vector<std::string>& texts, std::optional<Time> timeout) {
    std::size_t searched = 0, end = std::string::npos;
    const auto has_come = [&] {
        for (const std::string& text : texts)
            if (const auto at = unread_.find(text, searched - std::min(searched, text.size())); at != text.npos)
                end = std::min(end, at + text.size());
        searched = unread_.size();
        return end != std::string::npos;
    };
    if (!await(has_come, timeout))
        throw kit::Failure("the guest {} before it printed \"{}\"; {}",
                           status_ ? fmt::format("ended with status {}", *status_) : "ran out of time", texts.front(),
                           last_words());
    std::string taken = unread_.substr(0, end);
    unread_.erase(0, end);
    return taken;
}

int Guest::await_end(std::optional<Time> timeout) {
    if (!await([this] { return status_.has_value(); }, timeout))
        throw kit::Failure("the guest ran out of time before it ended; {}", last_words());
    const Measurement::Interlude unmeasured(measurement_);
    if (running_)
        power_.cut();
    return *status_;
}

/// A check that fails as the data are loaded is an access fault. The kernel expects one only where it copies to a
/// program.
std::string Guest::describe_panic() const {
    std::string report = boost::trim_copy(recent_.substr(recent_.size() - std::min(recent_.size(), longest_panic)));
    if (findings_.latest_alarm().empty() || recent_.find("access fault") == std::string::npos)
        return report;
    return fmt::format(
        "machine check: {}. The kernel itself loaded those data, so it could not report an I/O error, and "
        "has stopped:\n{}",
        findings_.latest_alarm(), report);
}

std::string Guest::last_words() const {
    constexpr std::size_t most = 600;
    const std::string tail = boost::trim_copy(unread_.substr(unread_.size() - std::min(unread_.size(), most)));
    return tail.empty() ? "it has printed nothing more" : "it last printed:\n" + tail;
}

} // namespace coffer::bench
