#pragma once

#include <atomic>
#include <new>
#include <sys/mman.h>

namespace coffer::support {

/// Counts the job slots that no process is using, for this process and all its descendants.
class SpareSlots {
public:
    explicit SpareSlots(unsigned count) {
        void* shared = mmap(nullptr, sizeof *count_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        if (shared == MAP_FAILED)
            throw std::bad_alloc();
        count_ = new (shared) std::atomic<unsigned>(count);
    }
    ~SpareSlots() { munmap(count_, sizeof *count_); }
    SpareSlots(const SpareSlots&) = delete;
    SpareSlots& operator=(const SpareSlots&) = delete;

    /// False if there is none.
    bool take() {
        for (unsigned seen = *count_; seen > 0;)
            if (count_->compare_exchange_weak(seen, seen - 1))
                return true;
        return false;
    }
    void give() { ++*count_; }

private:
    std::atomic<unsigned>* count_;
};

} // namespace coffer::support
