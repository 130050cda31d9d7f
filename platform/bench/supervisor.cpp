#include "platform/bench/supervisor.hpp"

#include "platform/bench/silence.hpp"
#include "platform/instruments/debug/backtrace.hpp"
#include "platform/workload/workload.hpp"

namespace coffer::bench {

Supervisor::Supervisor(machines::Machine& machine)
    : PowerClient(machine.context.power), machine_(machine),
      timeout_(
          machine.context, "watchdog", 1s, {1ms, 24h},
          "Time with no request finished, no output and no sign of work that fails a run (default for boot: 10s)") {
    machine.registry.has_shared_settings = true; // The command has checked them against all of its platforms.
}

void Supervisor::run(const std::function<void()>& body) {
    std::exception_ptr thrown;
    kit::Scheduler& scheduler = machine_.context.scheduler;
    thread_.emplace(scheduler, [&] {
        try {
            body();
        } catch (...) {
            thrown = std::current_exception();
        }
        scheduler.stop();
    });
    thread_->wake();
    watchdog_.wake();
    if (!machine_.needs_kernel())
        scheduler.run_ahead();
    sc_core::sc_start();
    throw_if_faulted();
    if (thrown)
        std::rethrow_exception(thrown);
}

void Supervisor::require_own_thread() const {
    if (!is_own_thread())
        throw kit::InputError("a tap may look at the data and return other data, but cannot wait, do I/O or switch the "
                              "power");
}

void Supervisor::require_power() const {
    require_own_thread();
    if (!machine_.context.power.is_on())
        throw kit::Failure("the power is off");
}

void Supervisor::await(const std::function<bool()>& done, std::optional<Time> deadline, bool has_work) {
    require_own_thread();
    const std::uint64_t cuts = cuts_;
    const kit::Power& power = machine_.context.power;
    pet();
    for (;;) {
        throw_if_faulted();
        if (cuts_ != cuts) {
            if (on_interruption)
                on_interruption();
            throw kit::Failure("the power was cut");
        }
        // While the power is failing, nothing more may be seen to finish.
        if ((power.is_on() || power.is_off()) && (done() || (deadline && kit::now() >= *deadline)))
            return;
        armed_ = !deadline || has_work;
        if (deadline && *deadline > kit::now())
            thread_->wait_until(*deadline);
        else
            thread_->wait();
        armed_ = false;
    }
}

void Supervisor::await_power_off() {
    while (!machine_.context.power.is_off())
        thread_->wait();
}

Time Supervisor::instant_after(Time duration) {
    if (duration > workload::max_duration - kit::now())
        throw kit::InputError("a run may last {} of simulated time; give a shorter time",
                              kit::to_text(workload::max_duration));
    return kit::now() + duration;
}

void Supervisor::wait(Time duration) {
    await([] { return false; }, instant_after(duration));
}

void Supervisor::progress() {
    pet();
    wake();
}

void Supervisor::wake() {
    if (thread_)
        thread_->wake();
}

void Supervisor::skip(const std::string& reason) {
    skipped_ = reason;
    throw kit::Failure("skipped: {}", reason);
}

void Supervisor::require(const machines::Parts& parts) {
    if (const auto lacking = machine_.parts.lacks(parts))
        skip(fmt::format("the platform has no {}", *lacking));
}

void Supervisor::power_off() {
    last_progress_ = {};
    ++cuts_;
    progress();
}

void Supervisor::fault(const std::string& message) {
    if (fault_)
        return;
    std::vector<cpu::Hart*> trapped = machine_.cores();
    std::erase_if(trapped, [](const cpu::Hart* hart) { return !hart->core().is_locked_up(); });
    const std::string report = message + debug::backtraces(trapped);
    fault(std::make_exception_ptr(kit::Failure("{}", report)));
    if (on_fault)
        on_fault(report);
}

void Supervisor::fault(const std::exception_ptr& error) {
    if (!fault_)
        fault_ = error;
    wake();
}

void Supervisor::throw_if_faulted() const {
    if (fault_)
        std::rethrow_exception(fault_);
}

/// That the hardware may be busy with, and show no sign of it.
Time Supervisor::longest_operation() const {
    Time longest{};
    for (const ssd::Drive& drive : machine_.drives)
        longest = std::max(drive.flash.blank_check_time(), drive.buffer->time_to_write(drive.buffer->size->count));
    return longest;
}

void Supervisor::watch() {
    const Time timeout = *timeout_;
    Silence silence(machine_, timeout);
    for (std::uint64_t commands = 0;;) {
        watchdog_.wait_until(kit::now() + timeout / 8);
        heartbeat();
        if (kit::now() > workload::max_duration + 48h) // A workload has had time to end, and Time would soon overflow.
            return fault(fmt::format("the run has gone on for over {} days of simulated time, which is the limit",
                                     workload::max_duration / 24h));
        if (machine_.pmem && machine_.context.power.is_on() && !machine_.pmem->controller.is_ready())
            pet(); // No firmware takes part in that recovery, so it ends.
        std::uint64_t fetched = 0;
        for (const ssd::Drive& drive : machine_.drives)
            fetched += *drive.front_end.commands;
        if (std::exchange(commands, fetched) != fetched && guest_words)
            pet();

        const std::vector<cpu::Hart*> cores = machine_.cores();
        const bool spinning = std::ranges::any_of(cores, [&](auto* core) { return core->time_awake() >= timeout; });
        if (silence.measure(last_progress_, guest_may_sleep) < timeout + longest_operation() || !(armed_ || spinning))
            continue;
        std::string message =
            fmt::format("watchdog: no progress for {:.3g} s", to_ns(kit::now() - last_progress_) / 1e9);
        for (const cpu::Hart* core : cores)
            message += "; " + core->location();
        if (on_silence && !spinning && on_silence(message))
            progress();
        else
            fault(message + " (if it is only slow, raise sim.watchdog)" + (guest_words ? guest_words() : "") +
                  debug::backtraces(cores));
    }
}

} // namespace coffer::bench
