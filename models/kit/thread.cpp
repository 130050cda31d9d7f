#include "models/kit/thread.hpp"

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>

namespace coffer::kit {
namespace {

struct Restart {};

} // namespace

/// Scripts recurse on a thread's stack, and loosely timed all that an access sets off runs on it. The host backs only
/// the part in use.
struct Thread::Stack {
    static constexpr std::size_t size = 16 << 20;

    /// Returns when another stack switches back to this one.
    void switch_to(Stack& other) {
        latest = this;
        arrive(std::move(other.suspended).resume());
    }
    static void arrive(boost::context::fiber&& from) { latest->suspended = std::move(from); }

    boost::context::fiber suspended;
    std::exception_ptr thrown; ///< For whoever called `resume` to throw on

private:
    static inline Stack* latest = nullptr; ///< To have been left
};

Thread::Thread(Scheduler& scheduler, std::function<void()> body)
    : scheduler_(scheduler), body_(std::move(body)), stack_(std::make_unique<Stack>()) {
    timer_.thread_ = this;
    stack_->suspended = {std::allocator_arg, boost::context::protected_fixedsize_stack(Stack::size),
                         [this](boost::context::fiber&& from) -> boost::context::fiber {
                             Stack::arrive(std::move(from));
                             run();
                         }};
}

/// As with a SystemC thread, the stack is left as it is, because what it refers to may be gone by now.
Thread::~Thread() {
    static_cast<void>(stack_.release());
}

void Thread::run() {
    for (;; stack_->switch_to(*caller_)) {
        is_in_body_ = true;
        try {
            body_();
        } catch (const Restart&) {
        } catch (...) {
            caller_->thrown = std::current_exception();
        }
        is_in_body_ = false;
    }
}

void Thread::resume() {
    Stack caller;
    take_over(caller, caller);
    scheduler_.running_ = nullptr;
    if (caller.thrown) [[unlikely]]
        std::rethrow_exception(caller.thrown);
}

void Thread::take_over(Stack& from, Stack& caller) {
    caller_ = &caller;
    scheduler_.running_ = this;
    from.switch_to(*stack_);
}

void Thread::wait() {
    Thread* next = nullptr;
    try {
        next = scheduler_.run_tasks_before_thread();
    } catch (...) {
        caller_->thrown = std::current_exception(); // It is a task's, and none of this thread's business.
    }
    if (next == this)
        scheduler_.running_ = this;
    else if (next != nullptr)
        next->take_over(*stack_, *caller_);
    else
        stack_->switch_to(*caller_);
    if (is_restarting_) [[unlikely]]
        throw Restart{};
}

void Thread::restart() {
    timer_.cancel();
    if (!is_in_body_)
        return;
    is_restarting_ = true;
    resume();
    is_restarting_ = false;
}

} // namespace coffer::kit
