#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <vector>

namespace coffer::kit {

/// Asks for huge pages behind all but the first MiB or so of an array that fills from its start. A run that uses little
/// of it pays for no more.
void prefer_huge_pages(void* start, std::size_t size);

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
