#pragma once

#include "models/kit/scheduler.hpp"

#include <memory>

namespace coffer::kit {

/// Code with a stack of its own, which can therefore wait in the middle of a call: a core, or the bench. The scheduler
/// switches to it directly, without a step of the SystemC kernel.
class Thread {
public:
    /// The body begins at the first `wake`. What it throws is thrown on from the scheduler.
    Thread(Scheduler& scheduler, std::function<void()> body);
    Thread(const Thread&) = delete;
    Thread& operator=(const Thread&) = delete;
    ~Thread();

    bool is_running() const { return scheduler_.running_ == this; }

    /// Ends its wait, after all that is due at this instant. It has no effect on a thread that is running.
    void wake() {
        if (!is_running())
            timer_.set_at_latest(now());
    }

    /// These are for the thread itself to call, and return when it is woken.
    void wait();
    /// Also returns at `deadline`. If nothing else is due by then, that takes no switch.
    void wait_until(Time deadline) {
        if (scheduler_.skip_to(deadline))
            return;
        timer_.set(deadline);
        wait();
    }

    /// Unwinds its stack. The next `wake` begins the body again.
    void restart();

private:
    struct Stack;

    /// Returns when this thread, or one that it has passed on to, waits and has none to pass on to.
    void resume();
    void take_over(Stack& from, Stack& caller);
    [[noreturn]] void run();

    Scheduler& scheduler_;
    std::function<void()> body_;
    Timer timer_{scheduler_, [this] { resume(); }};
    std::unique_ptr<Stack> stack_;
    Stack* caller_ = nullptr; ///< Of `resume`
    bool is_in_body_ = false, is_restarting_ = false;
};

} // namespace coffer::kit
