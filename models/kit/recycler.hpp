#pragma once

#include "models/kit/units.hpp"

#include <array>
#include <deque>
#include <memory>
#include <utility>
#include <vector>

namespace coffer::kit {

/// Memory for what comes and goes with every request. Blocks that are given back are kept in a list for each size.
class Recycler {
public:
    static void* take(std::size_t size) {
        if (size >= too_large)
            return ::operator new(size);
        FreeBlock*& head = free_blocks[size / granule];
        return head != nullptr ? std::exchange(head, head->next) : ::operator new((size / granule + 1) * granule);
    }

    static void give_back(void* block, std::size_t size) {
        if (size >= too_large)
            return ::operator delete(block);
        FreeBlock*& head = free_blocks[size / granule];
        head = new (block) FreeBlock{head};
    }

private:
    struct FreeBlock {
        FreeBlock* next;
    };
    static constexpr std::size_t granule = 64, too_large = 16 << 10;
    static inline std::array<FreeBlock*, too_large / granule> free_blocks{};
};

/// The recycler as a standard allocator.
template <typename T>
struct Recycling {
    using value_type = T;

    Recycling() = default;
    template <typename Other>
    Recycling(const Recycling<Other>&) {}

    // NOLINTBEGIN(bugprone-sizeof-expression): a container may well hold pointers.
    T* allocate(std::size_t count) { return static_cast<T*>(Recycler::take(count * sizeof(T))); }
    void deallocate(T* first, std::size_t count) { Recycler::give_back(first, count * sizeof(T)); }
    // NOLINTEND(bugprone-sizeof-expression)
    bool operator==(const Recycling&) const = default;
};

template <typename T>
using RecycledVector = std::vector<T, Recycling<T>>;
template <typename T>
using RecycledDeque = std::deque<T, Recycling<T>>;

template <typename T, typename... Arguments>
std::shared_ptr<T> make_recycled(Arguments&&... arguments) {
    return std::allocate_shared<T>(Recycling<T>(), std::forward<Arguments>(arguments)...);
}

/// Data that must outlast the transaction that brought them.
class ByteCopy {
public:
    explicit ByteCopy(ByteView from) : bytes_(static_cast<std::uint8_t*>(Recycler::take(from.size())), from.size()) {
        copy_bytes(from, bytes_.data());
    }
    ByteCopy(ByteCopy&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
    ByteCopy& operator=(ByteCopy&&) = delete;
    ~ByteCopy() {
        if (bytes_.data() != nullptr)
            Recycler::give_back(bytes_.data(), bytes_.size());
    }

    ByteSpan bytes() const { return bytes_; }

private:
    ByteSpan bytes_;
};

/// What is to be done when a request ends. Unlike a std::function, it keeps its closure in recycled memory, and its
/// copies share that closure.
template <typename... Arguments>
class Callback {
public:
    Callback() = default;
    template <std::invocable<Arguments...> Closure>
    Callback(Closure closure)
        : closure_(make_recycled<Closure>(std::move(closure))),
          call_([](void* kept, Arguments... arguments) { (*static_cast<Closure*>(kept))(arguments...); }) {}

    explicit operator bool() const { return closure_ != nullptr; }
    void operator()(Arguments... arguments) const { call_(closure_.get(), arguments...); }

private:
    std::shared_ptr<void> closure_;
    void (*call_)(void*, Arguments...) = nullptr;
};

} // namespace coffer::kit
