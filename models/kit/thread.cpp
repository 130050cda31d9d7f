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

    boost::context::fiber thread, scheduler; ///< Whichever of the two is suspended
};

Thread::Thread(Scheduler& scheduler, std::function<void()> body)
    : scheduler_(scheduler), body_(std::move(body)), stack_(std::make_unique<Stack>()) {
    stack_->thread = {std::allocator_arg, boost::context::protected_fixedsize_stack(Stack::size),
                      [this](boost::context::fiber&& caller) -> boost::context::fiber {
                          stack_->scheduler = std::move(caller);
                          run();
                      }};
}

/// As with a SystemC thread, the stack is left as it is, because what it refers to may be gone by now.
Thread::~Thread() {
    static_cast<void>(stack_.release());
}

void Thread::run() {
    for (;; stack_->scheduler = std::move(stack_->scheduler).resume()) {
        is_in_body_ = true;
        try {
            body_();
        } catch (const Restart&) {
        } catch (...) {
            thrown_ = std::current_exception();
        }
        is_in_body_ = false;
    }
}

void Thread::resume() {
    scheduler_.running_ = this;
    stack_->thread = std::move(stack_->thread).resume();
    scheduler_.running_ = nullptr;
    if (thrown_) [[unlikely]]
        std::rethrow_exception(std::exchange(thrown_, {}));
}

void Thread::wait() {
    try {
        if (scheduler_.run_tasks_before(timer_))
            return;
    } catch (...) {
        thrown_ = std::current_exception(); // It is a task's, and none of this thread's business.
    }
    stack_->scheduler = std::move(stack_->scheduler).resume();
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
