#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <new>
#include <utility>
#include <vector>

namespace coffer::kit {

/// Memory for what comes and goes with every transaction. It is kept by size for the next, and never given back.
class Recycler {
public:
    static void* take(std::size_t size) {
        if (size >= largest)
            return ::operator new(size);
        Spare*& head = spares[size / granule];
        return head ? std::exchange(head, head->next) : ::operator new((size / granule + 1) * granule);
    }

    static void give(void* memory, std::size_t size) {
        if (size >= largest)
            return ::operator delete(memory);
        Spare*& head = spares[size / granule];
        head = new (memory) Spare{head};
    }

private:
    struct Spare {
        Spare* next;
    };
    static constexpr std::size_t granule = 64, largest = 16 << 10;
    static inline std::array<Spare*, largest / granule> spares{};
};

/// An allocator that has a container use the recycler.
template <typename T>
struct Recycled {
    using value_type = T;

    Recycled() = default;
    template <typename Other>
    Recycled(const Recycled<Other>&) {}

    // NOLINTBEGIN(bugprone-sizeof-expression): containers allocate arrays of pointers too.
    T* allocate(std::size_t count) { return static_cast<T*>(Recycler::take(count * sizeof(T))); }
    void deallocate(T* memory, std::size_t count) { Recycler::give(memory, count * sizeof(T)); }
    // NOLINTEND(bugprone-sizeof-expression)

    bool operator==(const Recycled&) const = default;
};

template <typename T>
using RecycledVector = std::vector<T, Recycled<T>>;
template <typename T>
using RecycledDeque = std::deque<T, Recycled<T>>;

} // namespace coffer::kit
