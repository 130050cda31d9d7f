#include "models/kit/arena.hpp"

#include <algorithm>
#include <bit>
#include <new>
#include <sys/mman.h>
#include <utility>

namespace coffer::kit {
namespace {

constexpr std::size_t huge_page = 2 << 20;

} // namespace

void prefer_huge_pages(void* start, std::size_t size) {
    if (size < 2 * huge_page)
        return;
    start = static_cast<std::uint8_t*>(start) + huge_page / 2;
    size -= huge_page / 2;
    if (std::align(huge_page, huge_page, start, size) != nullptr)
        madvise(start, size / huge_page * huge_page, MADV_HUGEPAGE);
}

void* Arena::take(std::size_t size) {
    constexpr std::size_t smallest_slab = 16 << 10, largest_slab = 2 * huge_page, line = 64;
    size = (size + sizeof(void*) - 1) / sizeof(void*) * sizeof(void*);
    if (used_ + size > slab_size_) {
        const std::size_t next = std::max(std::clamp(2 * slab_size_, smallest_slab, largest_slab), std::bit_ceil(size));
        const bool huge = next >= largest_slab;
        auto* slab = static_cast<std::uint8_t*>(std::aligned_alloc(huge ? huge_page : line, next));
        if (slab == nullptr)
            throw std::bad_alloc();
        slabs_.emplace_back(slab);
        if (huge)
            madvise(slab, next, MADV_HUGEPAGE);
        slab_size_ = next;
        used_ = 0;
    }
    __builtin_prefetch(slabs_.back().get() + std::min(used_ + 2 * size, slab_size_ - 1), 1); // For a later call
    return slabs_.back().get() + std::exchange(used_, used_ + size);
}

} // namespace coffer::kit
