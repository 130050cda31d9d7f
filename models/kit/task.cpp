#include "models/kit/task.hpp"

#include <array>
#include <new>

namespace coffer::kit {
namespace {

constexpr std::size_t granule = 64;

struct FreeFrame {
    FreeFrame* next;
};

std::array<FreeFrame*, 256> free_frames{};

} // namespace

void* Task::promise_type::operator new(std::size_t size) {
    FreeFrame*& head = free_frames.at(size / granule);
    return head ? std::exchange(head, head->next) : ::operator new((size / granule + 1) * granule);
}

void Task::promise_type::operator delete(void* frame, std::size_t size) {
    FreeFrame*& head = free_frames[size / granule];
    head = new (frame) FreeFrame{head};
}

} // namespace coffer::kit
