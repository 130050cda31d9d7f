#pragma once

#include "models/kit/probe.hpp"
#include "models/kit/task.hpp"
#include "models/kit/units.hpp"

#include <systemc>

#include <vector>

namespace coffer::kit {

enum class Timing { loose, approximate };

inline Time from_kernel(const sc_core::sc_time& time) {
    return Time{time.value()};
}
/// An sc_time is only its value. `from_value` would be a call into the shared library, several times at every socket.
inline sc_core::sc_time to_kernel(Time time) {
    using Value = sc_core::sc_time::value_type;
    static_assert(std::is_standard_layout_v<sc_core::sc_time> && sizeof(sc_core::sc_time) == sizeof(Value));
    sc_core::sc_time converted;
    reinterpret_cast<Value&>(converted) = time.count();
    return converted;
}

inline const sc_core::sc_time& kernel_clock = sc_core::sc_time_stamp();

/// The kernel's time, which temporally decoupled initiators may be ahead of.
inline Time now() {
    return from_kernel(kernel_clock);
}

/// Resumes a machine's tasks from one SystemC thread, in order of time and then of arrival.
/// Because all that is pending is here, a power cut can forget it in one step.
class Scheduler : public sc_core::sc_module {
public:
    explicit Scheduler(const sc_core::sc_module_name& name);

    /// Keeps a task that nobody awaits until it ends.
    void spawn(Task task) { tasks_.adopt(std::move(task)); }
    void resume_at(Time time, std::coroutine_handle<> waiter);
    void resume_soon(std::coroutine_handle<> waiter) { resume_at(now(), waiter); }
    void discard_all();

private:
    struct Appointment {
        Time time;
        std::coroutine_handle<> waiter;
    };

    void dispatch();

    /// Those made for a later time, the next last. Most are for very soon, so keeping it in order beats a heap.
    std::vector<Appointment> agenda_;
    std::vector<std::coroutine_handle<>> prompt_; ///< Those made for this very instant, which come after them
    Task::Group tasks_;
    bool dispatching_ = false;
    sc_core::sc_event due_;
    sc_core::sc_process_handle thread_;
};

/// Where one activity stands in time. Models describe their delays to it once, and it gives both timings: loosely
/// timed it runs ahead of the kernel and becomes the annotated delay; approximately timed it waits for the kernel.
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

    /// Moves on without waiting, which spares the kernel an event where the next step waits in any case.
    void advance_to(Time time) { time_ = std::max(time, now()); }

    [[nodiscard]] Pause until(Time time) {
        advance_to(time);
        return {scheduler_, time_, timing_ == Timing::loose || time_ == kit::now()};
    }
    [[nodiscard]] Pause wait(Time duration) { return until(now() + duration); }
    /// Lets the kernel catch up, in either timing. Do this before anything that others can observe.
    [[nodiscard]] Pause sync() const { return {scheduler_, time_, time_ <= kit::now()}; }
    /// As `sync`, but always lets all that is already due go first.
    [[nodiscard]] Pause yield() const { return {scheduler_, now(), false}; }

private:
    Scheduler* scheduler_;
    Time time_;
    Timing timing_;
    Flow flow_;
};

} // namespace coffer::kit
