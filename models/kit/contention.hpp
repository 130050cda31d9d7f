#pragma once

#include "models/kit/scheduler.hpp"

#include <algorithm>
#include <vector>

namespace coffer::kit {

/// A wire, port or engine that does one thing at a time, in the order asked, each for a time known beforehand.
class Server {
public:
    /// Books the next free interval and returns its end.
    Time book(Time earliest, Time duration) { return free_at_ = std::max(earliest, free_at_) + duration; }

private:
    Time free_at_{};
};

/// A number of interchangeable places that tasks queue for, in order of urgency and then of arrival.
class Semaphore {
public:
    Semaphore() = default;
    explicit Semaphore(std::size_t places) : free_(places) {}

    bool try_acquire() {
        if (free_ == 0)
            return false;
        --free_;
        return true;
    }

    [[nodiscard]] auto acquire(bool urgent = false) {
        struct Queue : std::suspend_always {
            Semaphore* semaphore;
            bool urgent;

            bool await_ready() const { return semaphore->try_acquire(); }
            void await_suspend(std::coroutine_handle<> waiter) const {
                auto& waiters = semaphore->waiters_;
                waiters.insert(urgent ? waiters.begin() + semaphore->urgent_++ : waiters.end(), waiter);
            }
        };
        return Queue{{}, this, urgent};
    }

    void release(Scheduler& scheduler) {
        if (waiters_.empty()) {
            ++free_;
            return;
        }
        scheduler.resume_soon(waiters_.front());
        waiters_.erase(waiters_.begin());
        urgent_ -= urgent_ > 0;
    }

private:
    std::size_t free_ = 1;
    std::ptrdiff_t urgent_ = 0; ///< How many at the head of the queue are urgent
    std::vector<std::coroutine_handle<>> waiters_;
};

} // namespace coffer::kit
