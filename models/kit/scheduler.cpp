#include "models/kit/scheduler.hpp"

#include "models/kit/thread.hpp"

namespace coffer::kit {
namespace {

/// Unwinds the tasks that are blocked on the dispatcher's stack.
struct Unblock {
    std::function<void()> then;
};

} // namespace

Scheduler::Scheduler(const sc_core::sc_module_name& name) : sc_module(name) {
    KernelClock::adopt_resolution();
    sc_core::sc_spawn_options options;
    options.set_stack_size(8 << 20); // Observers of the machine, scripts among them, run on this stack.
    process_ = sc_core::sc_spawn([this] { dispatch(); }, "dispatch", &options);
}

void Scheduler::run_ahead() {
    time_ahead = now();
    is_ahead_ = true;
}

void Scheduler::insert(Time time, Target target) {
    time = std::max(time, now());
    Event* place = &events_.emplace_back(time, target);
    for (; place != events_.data() && place[-1].time <= time; --place)
        *place = place[-1];
    place->time = time;
    place->target = target;
    if (state_ == State::in_kernel) [[unlikely]]
        changed_.notify();
}

void Scheduler::remove(Timer& timer) {
    events_.erase(std::ranges::find(events_.rbegin(), events_.rend(), Target(timer), &Event::target).base() - 1);
}

inline Scheduler::Target Scheduler::take_next() {
    if (is_ahead_)
        time_ahead = events_.back().time;
    const Target next = events_.back().target;
    events_.pop_back();
    if (next.is_timer())
        next.timer().due_ = Timer::never;
    return next;
}

void Scheduler::discard_tasks() {
    std::erase_if(events_, [](const Event& event) { return !event.target.is_timer(); });
    tasks_.clear();
}

Thread* Scheduler::run_tasks_before_thread() {
    if (!is_ahead_)
        return nullptr;
    running_ = nullptr;
    while (!events_.empty() && !events_.back().target.is_timer())
        take_next().task().resume();
    if (events_.empty() || is_stopped_ || events_.back().target.timer().thread_ == nullptr)
        return nullptr;
    return take_next().timer().thread_;
}

void Scheduler::dispatch() {
    state_ = State::dispatching;
    for (std::function<void()> first; !is_stopped_;) {
        try {
            if (first)
                std::exchange(first, {})();
            dispatch_until(is_stopped_);
        } catch (Unblock& unblock) {
            blocked_ = 0;
            first = std::move(unblock.then);
        }
    }
    state_ = State::inactive;
    if (std::exchange(is_ahead_, false)) {
        const Time reached = std::exchange(time_ahead, Time{-1});
        wait(to_kernel(reached - now()));
    }
    sc_core::sc_pause();
}

void Scheduler::dispatch_until(const bool& done) {
    while (!done) {
        if (events_.empty() || (!is_ahead_ && events_.back().time > now())) [[unlikely]] {
            wait_for_kernel();
            continue;
        }
        if (const Target next = take_next(); next.is_timer())
            next.timer().action_();
        else
            next.task().resume();
    }
}

void Scheduler::wait_for_kernel() {
    if (!events_.empty())
        changed_.notify(to_kernel(events_.back().time - now()));
    state_ = State::in_kernel;
    wait(changed_);
    state_ = State::dispatching;
}

void Scheduler::block(const std::function<void(std::function<void()> release)>& start) {
    const bool is_ours = is_current_process();
    Thread* const thread = is_ours ? running_ : nullptr;
    bool released = false;
    start([&, thread] {
        released = true;
        changed_.notify();
        if (thread != nullptr)
            thread->wake();
    });
    if (is_ours && thread == nullptr) {
        ++blocked_;
        dispatch_until(released);
        --blocked_;
    }
    while (!released)
        thread != nullptr ? thread->wait() : wait(changed_);
}

void Scheduler::outside_tasks(const std::function<void()>& action) {
    if (is_stalled())
        process_.throw_it(Unblock{action});
    else if (blocked_ > 0)
        throw Unblock{action};
    else
        action();
}

} // namespace coffer::kit
