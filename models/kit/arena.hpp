#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <vector>

namespace coffer::kit {

/// Hands out memory that is given back all at once. It starts small and goes on to huge pages, without which a large
/// store that is used at random spends most of its time in page faults and TLB misses.
class Arena {
public:
    /// Uninitialised, and aligned for a pointer.
    void* take(std::size_t size);

private:
    struct Free {
        void operator()(void* slab) const { std::free(slab); }
    };

    std::vector<std::unique_ptr<std::uint8_t, Free>> slabs_;
    std::size_t slab_size_ = 0, used_ = 0;
};

} // namespace coffer::kit
