#include "models/cpu/memory_port.hpp"

#include <algorithm>

namespace coffer::cpu {
namespace {

bool contains(const DirectRange& range, std::uint64_t address) {
    return range.first <= address && address <= range.last;
}

void open(MemoryPort::Window& window, const DirectRange& range, std::uint64_t address) {
    const std::uint64_t first = std::max(range.first, address & ~(page_size - 1));
    const int length = static_cast<int>(std::min(range.last, address | (page_size - 1)) - first + 1);
    window.first = first;
    window.data = range.data + (first - range.first);
    for (unsigned order = 0; order < window.starts[0].size(); ++order) {
        const int starts = std::max(0, length + 1 - (1 << order));
        window.starts[static_cast<int>(Access::read)][order] = range.readable ? starts : 0;
        window.starts[static_cast<int>(Access::write)][order] = range.writable ? starts : 0;
    }
}

} // namespace

bool MemoryPort::modify(std::uint64_t address, ByteSpan bytes, const std::function<bool()>& change) {
    std::uint8_t* const data = pointer(address, bytes.size(), Access::write);
    if (data == nullptr || admitting(address, bytes.size(), Access::read) == nullptr) {
        ++transfers_;
        return environment_.modify(address, bytes, change);
    }
    std::copy_n(data, bytes.size(), bytes.data());
    if (change())
        std::copy(bytes.begin(), bytes.end(), data);
    return true;
}

void MemoryPort::write_back(std::uint64_t address, bool drop) {
    ++transfers_;
    environment_.write_back(address, drop);
}

std::optional<std::uint64_t> MemoryPort::fence() {
    ++transfers_;
    has_posted_ = false;
    return environment_.fence();
}

void MemoryPort::lend(const DirectRange& line) {
    open(lines_[line.first / line_size % line_count], line, line.first);
}

void MemoryPort::take_back(std::uint64_t line) {
    if (Window& window = lines_[line / line_size % line_count]; window.first == line)
        window = {};
}

void MemoryPort::revoke(std::uint64_t first, std::uint64_t last) {
    const auto within = [&](std::uint64_t page) { return page_of(first) <= page && page <= page_of(last); };
    for (const std::span<Window> table : {std::span<Window>(windows_), std::span<Window>(lines_)})
        for (Window& window : table)
            if (window.data != nullptr && within(page_of(window.first)))
                window = {};
    for (std::optional<DirectRange>& range : grants_)
        if (range && range->first <= last && first <= range->last)
            range.reset();
    for (std::optional<std::uint64_t>& page : refused_pages_)
        if (page && within(*page))
            page.reset();
}

bool MemoryPort::read(std::uint64_t address, ByteSpan bytes, bool is_data) {
    if (const std::uint8_t* data = pointer(address, bytes.size(), Access::read)) {
        std::copy_n(data, bytes.size(), bytes.data());
        return true;
    }
    transfers_ += is_data ? 1 : 0;
    return environment_.load(address, bytes);
}

bool MemoryPort::store(std::uint64_t address, ByteView bytes) {
    if (std::uint8_t* data = pointer(address, bytes.size(), Access::write)) {
        std::copy(bytes.begin(), bytes.end(), data);
        return true;
    }
    ++transfers_;
    return environment_.store(address, bytes);
}

std::uint8_t* MemoryPort::pointer(std::uint64_t address, std::size_t size, Access access) {
    Window& window = windows_[slot_of(address)];
    if (!window.admits(address, 1, Access::read) && !window.admits(address, 1, Access::write))
        if (const DirectRange* range = grant(address))
            open(window, *range, address);
    // By its two ends, as a part of an access may have any size.
    const Window* found = admitting(address, 1, access);
    return found != nullptr && found->admits(address + size - 1, 1, access) ? found->at(address) : nullptr;
}

const DirectRange* MemoryPort::grant(std::uint64_t address) {
    std::optional<std::uint64_t>& refused = refused_pages_[page_of(address) % refusal_count];
    if (refused == page_of(address))
        return nullptr;
    for (const std::optional<DirectRange>& range : grants_)
        if (range && contains(*range, address))
            return &*range;

    const std::optional<DirectRange> range = environment_.direct(address);
    if (!range || !contains(*range, address) || !(range->readable || range->writable)) {
        refused = page_of(address);
        return nullptr;
    }
    return &grants_[next_grant_++ % grants_.size()].emplace(*range);
}

} // namespace coffer::cpu
