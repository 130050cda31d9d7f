#pragma once

#include "models/kit/recycler.hpp"

#include <coroutine>
#include <utility>

namespace coffer::kit {

namespace detail {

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

/// Where `co_return` leaves a task's value.
template <typename T>
struct Returned {
    T value{};

    void return_value(const T& given) { value = given; }
    T get() const { return value; }
};

template <>
struct Returned<void> {
    void return_void() {}
    void get() const {}
};

} // namespace detail

/// A piece of hardware behaviour, written as straight-line code that may `co_await` time, queues and other tasks, and
/// that ends with a `T`.
///
/// A task starts at once and runs until it first has to wait. Loosely timed, most never do, and then cost little
/// more than a call. A function that has no need to wait may return the value itself, and then has no frame at all.
/// Destroying a task destroys those that it awaits, which is how a power cut discards them.
template <typename T>
class [[nodiscard]] TaskOf {
public:
    struct promise_type : detail::Link, detail::Returned<T> {
        std::coroutine_handle<> continuation = std::noop_coroutine();
        bool threw = false;

        TaskOf get_return_object() { return TaskOf{std::coroutine_handle<promise_type>::from_promise(*this)}; }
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
        /// A cut can unwind a thread through a task. If that has not yet suspended, GCC 12 frees its frame on the way
        /// and destroys the Task as well, so such a frame is left alone. It stays readable, as frames are recycled.
        [[noreturn]] void unhandled_exception() {
            threw = true;
            throw;
        }

        static void* operator new(std::size_t size) { return Recycler::take(size); }
        static void operator delete(void* frame, std::size_t size) { Recycler::give_back(frame, size); }
    };

    /// A task that has ended already.
    TaskOf() = default;
    TaskOf(std::same_as<T> auto value) : ready_{value} {}

    TaskOf(TaskOf&& other) noexcept : frame_(std::exchange(other.frame_, {})), ready_(other.ready_) {}
    TaskOf& operator=(TaskOf&& other) noexcept {
        std::swap(frame_, other.frame_);
        ready_ = other.ready_;
        return *this;
    }
    ~TaskOf() {
        if (frame_ && !frame_.promise().threw)
            frame_.destroy();
    }

    bool done() const { return !frame_ || frame_.done(); }
    /// Only once it is done.
    T result() const { return frame_ ? frame_.promise().get() : ready_.get(); }

    bool await_ready() const { return done(); }
    void await_suspend(std::coroutine_handle<> waiter) const { frame_.promise().continuation = waiter; }
    T await_resume() const { return result(); }

private:
    friend class TaskGroup;

    explicit TaskOf(std::coroutine_handle<promise_type> frame) : frame_(frame) {}

    std::coroutine_handle<promise_type> frame_;
    [[no_unique_address]] detail::Returned<T> ready_;
};

/// A task that ends with no value.
using Task = TaskOf<void>;

/// Keeps tasks that nobody awaits, each until it ends.
class TaskGroup {
public:
    TaskGroup() = default;
    TaskGroup(const TaskGroup&) = delete;
    TaskGroup& operator=(const TaskGroup&) = delete;
    ~TaskGroup() { clear(); }

    bool empty() const { return ring_.next == &ring_; }

    void adopt(Task task) {
        if (task.done())
            return;
        detail::Link& link = std::exchange(task.frame_, {}).promise();
        link.next = &ring_;
        link.previous = std::exchange(ring_.previous, &link);
        link.previous->next = &link;
    }

    /// Discards them, the oldest first.
    void clear() {
        for (detail::Link* link = std::exchange(ring_.next, &ring_); link != &ring_;) {
            auto& promise = static_cast<Task::promise_type&>(*link);
            link = std::exchange(promise.next, nullptr);
            const Task discarded = promise.get_return_object();
        }
        ring_.previous = &ring_;
    }

private:
    detail::Link ring_{&ring_, &ring_};
};

} // namespace coffer::kit
