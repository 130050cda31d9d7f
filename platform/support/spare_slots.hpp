#pragma once

#include "platform/support/shared_memory.hpp"

#include <atomic>

namespace coffer::support {

/// Counts the job slots that no process is using, for this process and all its descendants.
class SpareSlots {
public:
    explicit SpareSlots(unsigned count) { count_->store(count); }

    /// False if there is none.
    bool take() {
        for (unsigned seen = count_->load(); seen > 0;)
            if (count_->compare_exchange_weak(seen, seen - 1))
                return true;
        return false;
    }
    void give() { count_->fetch_add(1); }

private:
    SharedMemory<std::atomic<unsigned>> count_;
};

} // namespace coffer::support
