#pragma once

#include "platform/machines/machine.hpp"

#include <optional>

namespace coffer::bench {

/// Runs the bench's one thread, which drives the machine with calls that block in simulated time. It breaks those
/// calls off with a Failure when the power goes, a model reports a fault, or the watchdog finds the machine hung.
class Supervisor : kit::PowerClient {
public:
    explicit Supervisor(machines::Machine& machine);

    /// Simulates until `body` ends, and passes on what it throws. Once in a process.
    void run(const std::function<void()>& body);

    /// Blocks until `done` holds or the deadline comes. The watchdog is armed if there is no deadline, or if the
    /// machine has work to do.
    void await(const std::function<bool()>& done, std::optional<Time> deadline = {}, bool has_work = false);
    void wait(Time duration);
    /// Blocks until a cut that has begun is over. Unlike `await`, it throws nothing.
    void await_power_off();
    /// Throws InputError if no run can last until then.
    static Time instant_after(Time duration);
    bool is_own_thread() const { return thread_ && thread_->is_running(); }
    /// Throws InputError in a callback from the machine, which must not block.
    void require_own_thread() const;

    /// As `require_own_thread`, and throws Failure if the power is off.
    void require_power() const;

    /// The machine has got something done: `await` should look again, and the watchdog starts afresh.
    void progress();
    /// The machine is alive, though nothing that anyone waits for has happened.
    void pet(Time until = kit::now()) { last_progress_ = std::max(last_progress_, until); }

    /// Ends a run that does not apply to this machine. It throws Failure, and the run is skipped even if that is
    /// caught.
    [[noreturn]] void skip(const std::string& reason);
    /// Skips unless the machine has these.
    void require(const machines::Parts& parts);
    const std::optional<std::string>& skipped() const { return skipped_; }

    /// Fails the run. Every blocking call throws from now on, so a script cannot catch it and carry on.
    void fault(const std::string& message);
    void fault(const std::exception_ptr& error);
    void throw_if_faulted() const;

    std::uint64_t cuts() const { return cuts_; }
    /// Called when a cut interrupts a blocking call, before that throws. It need not return.
    std::function<void()> on_interruption;
    /// Called before the watchdog fails the run, and may add to its report. True if it has ended the wait instead.
    std::function<bool(std::string& report)> on_silence;
    /// While software other than the agent has the host: what it last said, for the watchdog's report. Each command
    /// that a drive fetches then counts as progress.
    std::function<std::string()> guest_words;
    /// For how long the run has shown no progress.
    Time silence() const { return kit::now() - last_progress_; }
    /// While the guest runs a command, which may well sleep: silence is then allowed for as long as computing is.
    bool guest_may_sleep = false;

    /// For a debugger: called when a message fails the run, with the machine still as it was.
    std::function<void(const std::string& message)> on_fault;
    /// For a debugger too: called now and then even while every core sleeps, by whatever keeps the simulation going.
    std::function<void()> heartbeat = [] {};

private:
    void power_off() override;
    void wake();
    void watch();
    Time longest_operation() const;

    machines::Machine& machine_;
    kit::Param<Time> timeout_;
    std::exception_ptr fault_;
    std::optional<std::string> skipped_;
    std::uint64_t cuts_ = 0;
    bool armed_ = false;
    Time last_progress_{};
    std::optional<kit::Thread> thread_;
    kit::Thread watchdog_{machine_.context.scheduler, [this] { watch(); }};
};

} // namespace coffer::bench
