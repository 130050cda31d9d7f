#pragma once

#include "models/kit/clock.hpp"
#include "models/kit/probe.hpp"
#include "models/kit/task.hpp"

#include <functional>
#include <optional>
#include <vector>

namespace coffer::kit {

enum class Timing { loose, approximate };

class Thread;
class Timer;

/// The machine's event queue. From one SystemC process it runs every task, timer and thread, in order of time and then
/// of arrival. Because all that is pending is here, a power cut can forget it in one step.
///
/// It lets the kernel advance to the time of each event, so other SystemC processes and `sc_time_stamp()` are in step
/// with it. Where nothing could tell, it may be told to run ahead instead. The order of events is the same either way.
class Scheduler : public sc_core::sc_module {
public:
    explicit Scheduler(const sc_core::sc_module_name& name);

    /// From now on time advances without the kernel. This is only for a design in which nothing else is a SystemC
    /// process, notifies an `sc_event` for later, or reads `sc_time_stamp()`.
    void run_ahead();
    /// Runs no further event, lets the kernel catch up, and pauses it.
    void stop() { is_stopped_ = true; }

    /// Keeps a task that nobody awaits until it ends.
    void spawn(Task task) { tasks_.adopt(std::move(task)); }
    bool has_tasks() const { return !tasks_.empty(); }
    void resume_at(Time time, std::coroutine_handle<> waiter) { insert(time, Target(waiter)); }
    void resume_soon(std::coroutine_handle<> waiter) { resume_at(now(), waiter); }

    /// Blocks the caller until the function that is given to `start` has been called, while all else goes on. The
    /// caller may be a thread, a task or a SystemC thread. Tasks that are blocked go on in the reverse order.
    void block(const std::function<void(std::function<void()> release)>& start);

    /// Whether a task or a thread is in someone else's `b_transport`, which has called `sc_core::wait`. No event runs
    /// until that returns, so such a target belongs behind a Bridge.
    bool is_stalled() const { return state_ == State::dispatching && !is_current_process(); }
    /// For a timer, or for whoever finds it stalled: runs an action once any task that is blocked has been unwound.
    void outside_tasks(const std::function<void()>& action);
    /// Only from an action given to `outside_tasks`. Timers and threads are left alone.
    void discard_tasks();

private:
    friend Thread;
    friend Timer;

    enum class State : std::uint8_t { inactive, dispatching, in_kernel };

    /// A task or a timer in one word, as events are moved about all the time. The lowest bit says which.
    class Target {
    public:
        explicit Target(std::coroutine_handle<> task) : address_(static_cast<char*>(task.address())) {}
        explicit Target(Timer& timer) : address_(reinterpret_cast<char*>(&timer) + 1) {}
        bool operator==(const Target&) const = default;

        bool is_timer() const { return reinterpret_cast<std::uintptr_t>(address_) % 2 != 0; }
        Timer& timer() const { return *reinterpret_cast<Timer*>(address_ - 1); }
        std::coroutine_handle<> task() const { return std::coroutine_handle<>::from_address(address_); }

    private:
        char* address_;
    };
    struct Event {
        Event(Time when, Target what) : time(when), target(what) {}

        Time time;
        Target target;
    };

    void insert(Time time, Target target);
    void remove(Timer& timer);
    Target take_next();
    /// Advances to a time if nothing is due by then, and the kernel need not know.
    bool skip_to(Time time) {
        if (!is_ahead_ || (!events_.empty() && events_.back().time <= time))
            return false;
        time_ahead = time;
        return true;
    }
    /// For a thread that waits: runs the tasks that are next on its stack. If a thread's turn comes after them, it
    /// returns that one, which the caller may be or may switch to directly.
    Thread* run_tasks_before_thread();
    bool is_current_process() const { return sc_core::sc_get_current_process_handle() == process_; }
    void dispatch();
    void dispatch_until(const bool& done);
    void wait_for_kernel();

    /// The next is last. Most are for very soon, so keeping them in order beats a heap.
    std::vector<Event> events_;
    TaskGroup tasks_;
    Thread* running_ = nullptr;
    unsigned blocked_ = 0; ///< Tasks that are in `block`
    bool is_ahead_ = false, is_stopped_ = false;
    State state_ = State::inactive;
    sc_core::sc_event changed_;
    sc_core::sc_process_handle process_;
};

/// Calls an action, which must not wait, at the time that it is set to. A power cut leaves it set.
class Timer {
public:
    Timer(Scheduler& scheduler, std::function<void()> action) : scheduler_(scheduler), action_(std::move(action)) {}
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;
    ~Timer() { cancel(); }

    void set(Time time) {
        cancel();
        due_ = time;
        scheduler_.insert(time, Scheduler::Target(*this));
    }
    /// As `set`, unless it is set to that time or an earlier one already.
    void set_at_latest(Time time) {
        if (time < due_)
            set(time);
    }
    void cancel() {
        if (std::exchange(due_, never) != never)
            scheduler_.remove(*this);
    }

private:
    friend Scheduler;
    friend Thread;
    static constexpr Time never = Time::max();

    Scheduler& scheduler_;
    Time due_ = never;
    Thread* thread_ = nullptr; ///< That the action resumes, if that is all that it does
    std::function<void()> action_;
};

/// Where one activity stands in time. Models describe their delays to it once, and it gives both timings: loosely
/// timed it runs ahead of the simulation and becomes the annotated delay; approximately timed it waits for each.
class Cursor {
public:
    Cursor(Scheduler& scheduler, Timing timing, Time start, Flow flow = 0)
        : scheduler_(&scheduler), time_(start), timing_(timing), flow_(flow) {}

    Scheduler& scheduler() const { return *scheduler_; }
    Timing timing() const { return timing_; }
    Time now() const { return std::max(time_, kit::now()); }

    /// What the activity is for, as a trace shows it. Copies of the cursor have it too, and so do transactions'
    /// targets.
    Flow flow() const { return flow_; }
    void join(Flow flow) { flow_ = flow; }

    struct Pause {
        Scheduler* scheduler;
        Time time;
        bool needless;

        bool await_ready() const { return needless; }
        void await_suspend(std::coroutine_handle<> waiter) const { scheduler->resume_at(time, waiter); }
        void await_resume() const {}
    };

    /// Moves on without waiting, which spares an event where the next step waits in any case.
    void advance_to(Time time) { time_ = std::max(time, now()); }

    [[nodiscard]] Pause until(Time time) {
        advance_to(time);
        return {scheduler_, time_, timing_ == Timing::loose || time_ == kit::now()};
    }
    [[nodiscard]] Pause wait(Time duration) { return until(now() + duration); }
    /// The task that awaits `until` and then calls `action`. Unlike a coroutine, it has a frame only if it waits.
    Task when(Time time, auto action) {
        if (const Pause pause = until(time); !pause.needless)
            return after(pause, action);
        action();
        return {};
    }
    /// Lets the simulation catch up, in either timing. Do this before anything that others can observe.
    [[nodiscard]] Pause sync() const { return {scheduler_, time_, time_ <= kit::now()}; }
    /// As `sync`, but always lets all that is already due go first.
    [[nodiscard]] Pause yield() const { return {scheduler_, now(), false}; }

private:
    static Task after(Pause pause, auto action) {
        co_await pause;
        action();
    }

    Scheduler* scheduler_;
    Time time_;
    Timing timing_;
    Flow flow_;
};

} // namespace coffer::kit
