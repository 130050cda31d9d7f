#pragma once

#include "models/kit/recycler.hpp"

#include <coroutine>
#include <cstddef>
#include <utility>

namespace coffer::kit {

/// A piece of hardware behaviour, written as straight-line code that may `co_await` time, queues and other tasks.
///
/// A task starts at once and runs until it first has to wait. Loosely timed, most never do, and then cost little
/// more than a call. Destroying a task destroys those that it awaits, which is how a power cut discards them.
class [[nodiscard]] Task {
    /// A member of a ring, which it leaves when it is destroyed.
    struct Link {
        Link* previous = nullptr;
        Link* next = nullptr;

        ~Link() {
            if (next != nullptr) {
                next->previous = previous;
                previous->next = next;
            }
        }
    };

public:
    struct promise_type : Link {
        std::coroutine_handle<> continuation = std::noop_coroutine();
        bool threw = false;

        Task get_return_object() { return Task{std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_never initial_suspend() noexcept { return {}; }
        auto final_suspend() noexcept {
            struct Continue : std::suspend_always {
                bool is_adopted;
                std::coroutine_handle<> waiter;

                bool await_ready() const noexcept { return is_adopted; } // Which destroys the frame
                std::coroutine_handle<> await_suspend(std::coroutine_handle<>) const noexcept { return waiter; }
            };
            return Continue{{}, next != nullptr, continuation};
        }
        void return_void() {}
        /// A cut can unwind a thread through a task. If that has not yet suspended, GCC 12 frees its frame on the way
        /// and destroys the Task as well, so such a frame is left alone. It stays readable, as frames are recycled.
        [[noreturn]] void unhandled_exception() {
            threw = true;
            throw;
        }

        static void* operator new(std::size_t size) { return Recycler::take(size); }
        static void operator delete(void* frame, std::size_t size) { Recycler::give_back(frame, size); }
    };

    /// Keeps tasks that nobody awaits, each until it ends.
    class Group {
    public:
        Group() = default;
        Group(const Group&) = delete;
        Group& operator=(const Group&) = delete;
        ~Group() { clear(); }

        void adopt(Task task) {
            if (task.done())
                return;
            Link& link = std::exchange(task.frame_, {}).promise();
            link.next = &ring_;
            link.previous = std::exchange(ring_.previous, &link);
            link.previous->next = &link;
        }

        /// Discards them, the oldest first.
        void clear() {
            for (Link* link = std::exchange(ring_.next, &ring_); link != &ring_;) {
                auto& promise = static_cast<promise_type&>(*link);
                link = std::exchange(promise.next, nullptr);
                const Task discarded = promise.get_return_object();
            }
            ring_.previous = &ring_;
        }

    private:
        Link ring_{&ring_, &ring_};
    };

    Task() = default;
    Task(Task&& other) noexcept : frame_(std::exchange(other.frame_, {})) {}
    Task& operator=(Task&& other) noexcept {
        std::swap(frame_, other.frame_);
        return *this;
    }
    ~Task() {
        if (frame_ && !frame_.promise().threw)
            frame_.destroy();
    }

    bool done() const { return !frame_ || frame_.done(); }

    bool await_ready() const { return done(); }
    void await_suspend(std::coroutine_handle<> waiter) const { frame_.promise().continuation = waiter; }
    void await_resume() const {}

private:
    explicit Task(std::coroutine_handle<promise_type> frame) : frame_(frame) {}

    std::coroutine_handle<promise_type> frame_;
};

} // namespace coffer::kit
