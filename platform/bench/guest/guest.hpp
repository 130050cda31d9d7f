#pragma once

#include "platform/bench/guest/boot_request.hpp"
#include "platform/bench/power/power_control.hpp"
#include "platform/bench/scoreboards/nvme_analyser.hpp"

namespace coffer::bench {

/// A user's software on the host, in the agent's place. The bench knows it only by its console, the finisher and its
/// traffic with the drives. It has the host until the next cut that is not its own restart.
class Guest : kit::PowerClient {
public:
    Guest(machines::Machine& machine, Supervisor& supervisor, Agent& agent, PowerControl& power,
          Measurement& measurement, const Findings& findings);

    /// Shuts the agent down if it runs, cycles the power, and blocks until the boot ROM enters the firmware. A cut that
    /// is armed waits for that.
    void boot(const BootRequest& request);

    bool has_booted() const { return firmware_.has_value(); }

    /// How its NVMe driver broke the rules, in any boot, if it did.
    std::string_view broken_rule() const;

    void type(std::string_view text);
    /// Blocks until the guest has printed one of `texts`, and takes all that it printed up to the end of that. Throws
    /// Failure if it ends first, or the time runs out. Carriage returns are left out.
    std::string await_text(const std::vector<std::string>& texts, std::optional<Time> timeout = {});
    /// Blocks until the guest gives the finisher a status, and then cuts the power.
    int await_end(std::optional<Time> timeout = {});
    /// Blocks until `done` holds, and carries out the restarts that the guest asks for meanwhile. False if it ended or
    /// the time ran out.
    bool await(const std::function<bool()>& done, std::optional<Time> timeout);
    /// Whether Linux has printed the whole of the line with which it gives up.
    bool has_panicked() const { return has_panicked_; }
    /// The end of what it printed, after the machine check that caused the panic if one did.
    std::string describe_panic() const;
    std::string last_words() const;
    /// The status that it has given the finisher.
    std::optional<int> status() const { return status_; }
    bool wants_restart() const { return wants_restart_; }
    /// Takes what it has printed.
    std::string take_text() { return std::exchange(unread_, {}); }

    /// If set, it gets each character, and none is kept.
    std::function<void(char)> prints;

private:
    void start();
    void require_running() const;
    void watch_drives();
    void printed(char character);
    void power_off() override;

    machines::Machine& machine_;
    machines::Host& host_;
    Supervisor& supervisor_;
    Agent& agent_;
    PowerControl& power_;
    Measurement& measurement_;
    const Findings& findings_;
    std::deque<NvmeAnalyser> analysers_;
    bool sees_as_agent_ = true; ///< Whether the scoreboard holds the same for the guest's driver as for the agent's
    std::string_view broken_rule_;
    std::optional<cpu::ElfImage> firmware_;
    machines::BootFiles files_;
    bool running_ = false, wants_restart_ = false, has_panicked_ = false;
    std::optional<int> status_;
    std::string unread_;
    std::string recent_; ///< The end of all that it has printed since it started
};

} // namespace coffer::bench
