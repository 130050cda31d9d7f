#pragma once

#include <new>
#include <sys/mman.h>

namespace coffer::support {

/// Objects that this process shares with all that it forks later. They begin as zero bytes, and no constructor runs, so
/// they take memory only as they are used.
template <typename T>
class SharedMemory {
public:
    explicit SharedMemory(std::size_t count = 1)
        : size_(count * sizeof(T)),
          first_(static_cast<T*>(mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0))) {
        if (first_ == MAP_FAILED)
            throw std::bad_alloc();
    }
    ~SharedMemory() { munmap(first_, size_); }
    SharedMemory(const SharedMemory&) = delete;
    SharedMemory& operator=(const SharedMemory&) = delete;

    T& operator[](std::size_t index) const { return first_[index]; }
    T* operator->() const { return first_; }

private:
    std::size_t size_;
    T* first_;
};

} // namespace coffer::support
