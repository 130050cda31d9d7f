#include "models/kit/scheduler.hpp"

namespace coffer::kit {

Scheduler::Scheduler(const sc_core::sc_module_name& name) : sc_module(name) {
    sc_core::sc_spawn_options options;
    options.set_sensitivity(&due_);
    options.set_stack_size(1 << 20); // Observers of the machine, scripts among them, run on this stack.
    thread_ = sc_core::sc_spawn([this] { dispatch(); }, "dispatch", &options);
}

void Scheduler::resume_at(Time time, std::coroutine_handle<> waiter) {
    const Time delay = time - now();
    if (delay > Time{}) {
        agenda_.emplace_back();
        auto place = agenda_.end() - 1;
        for (; place != agenda_.begin() && place[-1].time <= time; --place)
            *place = place[-1];
        *place = {time, waiter};
    } else {
        prompt_.push_back(waiter);
    }
    if (dispatching_)
        return;
    if (delay > Time{})
        due_.notify(to_kernel(delay));
    else
        due_.notify();
}

void Scheduler::discard_all() {
    agenda_.clear();
    prompt_.clear();
    due_.cancel();
    thread_.reset(); // It may be inside a target's b_transport.
    tasks_.clear();
}

void Scheduler::dispatch() {
    for (;;) {
        dispatching_ = true;
        for (std::size_t next = 0;;) {
            std::coroutine_handle<> waiter;
            if (!agenda_.empty() && agenda_.back().time <= now()) {
                waiter = agenda_.back().waiter;
                agenda_.pop_back();
            } else if (next < prompt_.size()) {
                waiter = prompt_[next++];
            } else {
                break;
            }
            waiter.resume();
        }
        prompt_.clear();
        dispatching_ = false;
        if (!agenda_.empty())
            due_.notify(to_kernel(agenda_.back().time - now()));
        wait();
    }
}

} // namespace coffer::kit
