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
    sc_core::sc_spawn_options options;
    options.set_stack_size(8 << 20); // Observers of the machine, scripts among them, run on this stack.
    process_ = sc_core::sc_spawn([this] { dispatch(); }, "dispatch", &options);
}

void Scheduler::run_ahead() {
    own_clock_ = *simulation_clock;
    simulation_clock = &own_clock_;
    is_ahead_ = true;
}

void Scheduler::insert(Event event) {
    event.time = std::max(event.time, now());
    events_.push_back(event);
    auto place = events_.end() - 1;
    for (; place != events_.begin() && place[-1].time <= event.time; --place)
        *place = place[-1];
    *place = event;
    if (is_in_kernel_) [[unlikely]]
        changed_.notify();
}

void Scheduler::remove(const Timer& timer) {
    events_.erase(std::ranges::find(events_.rbegin(), events_.rend(), &timer, &Event::timer).base() - 1);
}

void Scheduler::discard_tasks() {
    std::erase_if(events_, [](const Event& event) { return event.timer == nullptr; });
    tasks_.clear();
}

void Scheduler::dispatch() {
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
    if (std::exchange(is_ahead_, false)) {
        simulation_clock = &sc_core::sc_time_stamp();
        wait(own_clock_ - *simulation_clock);
    }
    sc_core::sc_pause();
}

void Scheduler::dispatch_until(const bool& done) {
    while (!done) {
        if (events_.empty() || (!is_ahead_ && events_.back().time > now())) [[unlikely]] {
            wait_for_kernel();
            continue;
        }
        const Event event = events_.back();
        events_.pop_back();
        own_clock_ = to_kernel(event.time);
        if (event.timer == nullptr) {
            event.task.resume();
        } else {
            event.timer->due_.reset();
            event.timer->action_();
        }
    }
}

void Scheduler::wait_for_kernel() {
    if (!events_.empty())
        changed_.notify(to_kernel(events_.back().time - now()));
    is_in_kernel_ = true;
    wait(changed_);
    is_in_kernel_ = false;
}

void Scheduler::block(const std::function<void(std::function<void()> release)>& start) {
    const bool is_ours = sc_core::sc_get_current_process_handle() == process_;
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

void Scheduler::outside_tasks(const std::function<void()>& action) const {
    if (blocked_ > 0)
        throw Unblock{action};
    action();
}

} // namespace coffer::kit
