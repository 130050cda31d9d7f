#include "platform/instruments/debug/executed_code.hpp"

#include "models/kit/checksum.hpp"

#include <climits>

namespace coffer::debug {
namespace {

/// Never zero, which is a vacant place. No program has code in two pages that are 8 TiB apart.
std::uint64_t key_of(const ExecutedCode::Program& program, std::uint64_t page) {
    return std::uint64_t{program.checksum} << 32 | static_cast<std::uint32_t>(page << 1) | 1;
}

} // namespace

/// A hash table with open addressing, which is empty when it is all zeros.
struct ExecutedCode::Shared {
    struct Page {
        Marks marks;
        std::array<char, PATH_MAX> path;
    };
    std::array<std::atomic<std::uint64_t>, most_pages> keys;
    std::array<Page, most_pages> pages;
    std::atomic<bool> overflowed;
};

ExecutedCode::Program ExecutedCode::Program::of(const cpu::ElfImage& image) {
    const std::string path = std::filesystem::absolute(image.path()).lexically_normal();
    std::uint32_t sum = kit::checksum(view_of(path));
    for (const cpu::ElfImage::Segment& segment : image.segments())
        sum = sum * 31 + kit::checksum(segment.bytes);
    return {path, sum};
}

ExecutedCode::ExecutedCode() = default;

std::optional<std::size_t> ExecutedCode::search(std::uint64_t key) const {
    for (std::size_t step = 0; step < most_pages; ++step) {
        const std::size_t place = ((key >> 32) + key / 2 + step) % most_pages;
        if (const std::uint64_t held = shared_->keys[place]; held == 0 || held == key)
            return place;
    }
    return std::nullopt;
}

ExecutedCode::Marks* ExecutedCode::claim(const Program& program, std::uint64_t page) {
    const std::uint64_t key = key_of(program, page);
    while (const auto place = search(key)) {
        Shared::Page& found = shared_->pages[*place];
        std::uint64_t held = 0;
        if (shared_->keys[*place].compare_exchange_strong(held, key) || held == key) {
            program.path.copy(found.path.data(), found.path.size() - 1);
            return &found.marks;
        }
    }
    shared_->overflowed = true;
    return nullptr;
}

bool ExecutedCode::has_overflowed() const {
    return shared_->overflowed;
}

std::set<ExecutedCode::Program> ExecutedCode::programs() const {
    std::set<Program> found;
    for (std::size_t place = 0; place < most_pages; ++place)
        if (const std::uint64_t key = shared_->keys[place]; key != 0)
            found.insert({shared_->pages[place].path.data(), static_cast<std::uint32_t>(key >> 32)});
    return found;
}

bool ExecutedCode::has_run(const Program& program, std::uint64_t address) const {
    const auto place = search(key_of(program, cpu::page_of(address)));
    return place && shared_->keys[*place] != 0 && shared_->pages[*place].marks[address % cpu::page_size / 2];
}

} // namespace coffer::debug
